/** Loads modules from JARs into Felix, and swaps them under calls in flight. */
package dev.strixup.runtime.bundles;
