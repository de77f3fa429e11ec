/** The owner's signatures, and secrets on their way to the worker and out of all output. */
package dev.strixup.runtime.trust;
