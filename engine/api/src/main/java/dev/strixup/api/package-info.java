/**
 * The contract between the engine and its modules. A module implements {@link dev.strixup.api.Step}
 * and, optionally, {@link dev.strixup.api.Subject} and the interfaces that a subject returns. The
 * engine implements {@link dev.strixup.api.Inspection}, {@link dev.strixup.api.Node} and {@link
 * dev.strixup.api.Shell}, and may add methods to those three.
 */
package dev.strixup.api;
