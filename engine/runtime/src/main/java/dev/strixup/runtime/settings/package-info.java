/** Turns the text of a cluster file into settings records, with a line number for every mistake. */
package dev.strixup.runtime.settings;
