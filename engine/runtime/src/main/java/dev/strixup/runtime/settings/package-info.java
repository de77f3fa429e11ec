/** From the text of a cluster file to settings records, with a line number for every mistake. */
package dev.strixup.runtime.settings;
