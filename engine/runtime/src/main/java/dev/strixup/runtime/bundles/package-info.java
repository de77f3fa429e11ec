/** Loads modules from JARs into Felix, and replaces them without breaking running calls. */
package dev.strixup.runtime.bundles;
