/** Starts and controls runs, and reads their status and history. */
package dev.strixup.runtime.runs;
