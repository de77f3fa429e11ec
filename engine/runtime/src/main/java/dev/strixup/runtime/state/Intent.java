package dev.strixup.runtime.state;

/**
 * What a bring-up writes into the cluster's record. The command works it out, and signs it.
 *
 * @param base the record that it was planned from, without states. It has the earlier runs only if
 *     the nodes have no record yet
 * @param during the states from its first change on
 * @param done the states once it has succeeded
 * @param recorded whether the record says all that already, so that a run which changes nothing
 *     need not write it
 */
public record Intent(
    ClusterRecord base, RunLine line, States during, States done, boolean recorded) {}
