/** Everything between the command line and the nodes that is neither the workflow nor a step. */
package dev.strixup.runtime;
