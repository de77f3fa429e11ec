/** Gives a step its view of a cluster: nodes, settings, facts and secrets. */
package dev.strixup.runtime.nodes;
