package dev.strixup.workflows;

/**
 * What a call in flight is waiting for: the details of its heartbeat.
 *
 * @param fraction how much is done, from 0 to 1, or negative if unknown
 * @param totalBytes the total size of the work, or 0 if unknown
 * @param since when this wait began, in epoch milliseconds
 * @param away whether the call waits for the node to become reachable, not for work on the node
 */
public record Awaited(
    String node,
    String step,
    String what,
    double fraction,
    long totalBytes,
    long since,
    boolean away) {}
