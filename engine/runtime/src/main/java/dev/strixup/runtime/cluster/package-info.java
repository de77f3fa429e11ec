/** What a cluster file means: nodes, settings and the order of steps. Touches no node. */
package dev.strixup.runtime.cluster;
