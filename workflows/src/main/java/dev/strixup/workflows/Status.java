package dev.strixup.workflows;

import java.util.List;

/**
 * The status of a run. Times are epoch milliseconds.
 *
 * @param since when the run entered its state
 * @param digest the current plan's digest; empty before the first plan
 * @param cells every step on each of its nodes, in this pass
 * @param journal the latest events, oldest first
 */
public record Status(
    State state,
    long startedAt,
    long since,
    String digest,
    int pass,
    int changes,
    int reboots,
    List<Cell> cells,
    List<StoredProblem> outstanding,
    List<StoredProblem> warnings,
    List<Note> notes,
    List<StoredTable> tables,
    List<Event> journal) {

  /** The state of a run. */
  public enum State {
    RUNNING,
    PARKED,
    DONE,
    CANCELLED,
    /** Another run, or another file, has taken the cluster over. */
    SUPERSEDED;

    public boolean open() {
      return this == RUNNING || this == PARKED;
    }
  }

  /** The state of one step on one node. */
  public enum Phase {
    PENDING,
    INSPECTING,
    CHANGING,
    WAITING,
    SATISFIED,
    NEEDS_REBOOT,
    BLOCKED
  }

  /** One step on one node. */
  public record Cell(String step, String node, Phase phase, String detail, long since) {}

  /** A line for the user, and the nodes that reported it. */
  public record Note(String step, List<String> nodes, String text) {}

  /** Something that happened; the node and the step may be empty. Numbers rise by one. */
  public record Event(int number, long at, String node, String step, String text) {}

  /** A run of which nothing is known but its start. */
  public static Status unknown(long startedAt) {
    return new Status(
        State.RUNNING,
        startedAt,
        startedAt,
        "",
        0,
        0,
        0,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  /** The number of the latest event, or 0. */
  public int lastEvent() {
    return journal.isEmpty() ? 0 : journal.get(journal.size() - 1).number();
  }

  /** Returns this status for a run that was ended externally. */
  public Status ended(State end, long at) {
    return new Status(
        end, startedAt, at, digest, pass, changes, reboots, cells, List.of(), warnings, notes,
        tables, journal);
  }

  /**
   * Returns this status without the cells and the journal, which only the progress display needs.
   */
  public Status summary() {
    return new Status(
        state,
        startedAt,
        since,
        digest,
        pass,
        changes,
        reboots,
        List.of(),
        outstanding,
        warnings,
        notes,
        tables,
        List.of());
  }
}
