/** The code between the command line and the nodes, apart from the workflows and the steps. */
package dev.strixup.runtime;
