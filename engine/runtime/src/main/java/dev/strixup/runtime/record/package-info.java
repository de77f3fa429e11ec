/** Reads and writes a cluster's record, on the nodes and in the state folder. */
package dev.strixup.runtime.record;
