/** Interprets a cluster file: its nodes, its settings and the order of steps. Contacts no node. */
package dev.strixup.runtime.cluster;
