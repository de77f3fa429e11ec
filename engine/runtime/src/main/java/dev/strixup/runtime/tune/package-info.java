/** What {@code tune} needs beside its workflow: candidates as states, and the last result. */
package dev.strixup.runtime.tune;
