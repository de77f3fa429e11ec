/**
 * Support for the {@code tune} workflow: turns candidates into states, and stores the last result.
 */
package dev.strixup.runtime.tune;
