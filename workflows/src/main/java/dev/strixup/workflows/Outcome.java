package dev.strixup.workflows;

import java.util.List;

/**
 * The result of an activity.
 *
 * @param bootId the node's boot id, or empty if the node was not reached
 * @param bundle the version and checksum of the bundle that answered, or empty
 * @param made the changes that this call made
 * @param nodeMillis the part of the call's time that was spent on the nodes: commands, jobs and
 *     boots
 */
public record Outcome(
    String bootId,
    String bundle,
    List<StoredChange> made,
    StoredFinding verdict,
    long nodeMillis) {}
