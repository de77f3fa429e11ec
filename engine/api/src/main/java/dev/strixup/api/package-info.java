/**
 * The contract between the engine and its modules. A module implements {@link dev.strixup.api.Step}
 * and, optionally, {@link dev.strixup.api.Subject}; the engine implements every other interface
 * here, and may add methods to them.
 */
package dev.strixup.api;
