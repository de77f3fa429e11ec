package dev.strixup.runtime.state;

/**
 * What a bring-up writes into the cluster's record. The command computes and signs it.
 *
 * @param base the record that the bring-up was planned from, without states. It includes the
 *     earlier runs only if the nodes have no record yet
 * @param during the states to record from the first change on
 * @param done the states to record on success
 * @param recorded whether the record is already up to date, so that a run which changes nothing
 *     need not write it
 */
public record Intent(
    ClusterRecord base, RunLine line, States during, States done, boolean recorded) {}
