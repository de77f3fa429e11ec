package dev.strixup.runtime.runs;

import dev.strixup.runtime.state.RunKind;
import java.util.List;
import java.util.stream.Stream;

/** What becomes of a request while another run is open. Nothing else decides that. */
public final class Conflicts {
  /** What to do about the open run. */
  public enum Action {
    /** Start, and leave the other alone. */
    START,
    /** Follow the other. An apply also hands it its file. */
    JOIN,
    /** Start once the other has ended or parked. */
    WAIT,
    /** End the other where it is, and start. */
    CANCEL,
    REFUSE
  }

  /** A row for each wanted kind and a column for each running one, by the actions' initials. */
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

  /** A parked run gives way, unless the request is to go on with it. */
  public static Action whileParked(RunKind wanted, RunKind parked) {
    if (wanted == RunKind.BENCH) {
      return Action.START;
    }
    boolean goesOn = wanted == parked && (wanted == RunKind.APPLY || wanted == RunKind.MEND);
    return goesOn ? Action.JOIN : Action.CANCEL;
  }

  /**
   * For a running one that can be neither joined nor cancelled: it is another computer's, or it is
   * restoring the last good state after a cancellation.
   */
  public static Action whileOutOfReach(RunKind wanted, RunKind running) {
    return wanted.followsTheFile() && whileRunning(wanted, running) != Action.REFUSE
        ? Action.WAIT
        : Action.REFUSE;
  }
}
