package dev.strixup.runtime.runs;

import dev.strixup.runtime.state.RunKind;
import java.util.List;
import java.util.stream.Stream;

/** Decides what happens to a request while another run is open. No other class decides this. */
public final class Conflicts {
  /** What to do about the open run. */
  public enum Action {
    /** Start, and leave the open run alone. */
    START,
    /** Attach to the open run. An apply also sends it the new cluster file. */
    JOIN,
    /** Start once the open run has ended or parked. */
    WAIT,
    /** Cancel the open run, leave the nodes as they are, and start. */
    CANCEL,
    REFUSE
  }

  /** One row per requested kind and one column per running kind. A cell is an action's initial. */
  private static final String WHILE_RUNNING =
      """
               apply upgrade rollback restart reboot mend tune prune down purge bench
      apply    J     R       R        W       W      W    R    W     W    W     S
      upgrade  R     J       R        R       R      R    R    R     R    R     C
      rollback R     R       J        R       R      R    R    R     R    R     C
      restart  R     R       R        J       R      R    R    R     R    R     C
      reboot   R     R       R        R       J      R    R    R     R    R     C
      mend     R     R       R        R       R      J    R    R     R    R     R
      tune     R     R       R        R       R      R    J    R     R    R     C
      prune    R     R       R        R       R      R    R    J     R    R     S
      down     C     R       R        C       C      C    C    C     J    W     C
      purge    C     R       R        C       C      C    C    C     W    J     C
      bench    R     R       R        R       R      R    R    R     R    R     J
      """;

  private static final List<List<String>> CELLS =
      WHILE_RUNNING.lines().map(row -> List.of(row.split(" +"))).toList();

  private Conflicts() {}

  public static Action whileRunning(RunKind wanted, RunKind running) {
    List<String> row =
        CELLS.stream().filter(it -> it.get(0).equals(wanted.word())).findFirst().orElseThrow();
    String initial = row.get(CELLS.get(0).indexOf(running.word()));
    return Stream.of(Action.values())
        .filter(action -> action.name().startsWith(initial))
        .findFirst()
        .orElseThrow();
  }

  /** A parked run is cancelled, unless the request continues it or is a benchmark. */
  public static Action whileParked(RunKind wanted, RunKind parked) {
    if (wanted == RunKind.BENCH) {
      return Action.START;
    }
    boolean goesOn = wanted == parked && (wanted == RunKind.APPLY || wanted == RunKind.MEND);
    return goesOn ? Action.JOIN : Action.CANCEL;
  }

  /**
   * Returns the action for a running run that can be neither joined nor cancelled: it belongs to
   * another computer, or it is restoring the last good state after a cancellation.
   */
  public static Action whileOutOfReach(RunKind wanted, RunKind running) {
    return wanted.followsTheFile() && whileRunning(wanted, running) != Action.REFUSE
        ? Action.WAIT
        : Action.REFUSE;
  }
}
