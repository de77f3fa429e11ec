/** Starts, finds and stops the Temporal server and the worker, and talks to them about runs. */
package dev.strixup.runtime.engine;
