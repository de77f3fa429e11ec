package dev.strixup.runtime.watch;

import dev.strixup.api.Problem;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Status;
import java.util.Optional;
import java.util.stream.Stream;

/** A snapshot of a watched cluster, which decides what a check may do. */
public record Watched(Situation now) {
  static final String RUNNING = "a run is under way";
  static final String OFF = "the nodes were switched off";

  /** Returns a reason to skip the check if the cluster is not meant to be serving. */
  public Optional<String> skip() {
    boolean unproven = now.states().lastGood().isEmpty();
    if (running() && (unproven || now.states().down())) {
      return Optional.of(RUNNING);
    }
    boolean down =
        now.states().down()
            && now.states().lastApplied().filter(Applied::removing).isPresent()
            && now.view().foreign().isEmpty();
    return down || (unproven && purged()) ? Optional.of("it was taken down") : Optional.empty();
  }

  /** Whether the nodes were switched off on purpose, and no check has found one on since. */
  boolean stillOff(WatchRecord before) {
    return now.view().unreachable().isPresent()
        && lastSuccess()
            .filter(run -> run.labels().switchesOff())
            .filter(run -> before.checkedAt() <= run.endedAt() || before.skipped().equals(OFF))
            .isPresent();
  }

  private boolean purged() {
    return lastSuccess().filter(run -> run.kind() == RunKind.PURGE).isPresent();
  }

  private Optional<RunLine> lastSuccess() {
    return RunLine.merged(
            Stream.concat(now.view().record().runs().stream(), now.own().map(Run::line).stream()))
        .stream()
        .filter(run -> run.state() == Status.State.DONE && !run.failed())
        .reduce((earlier, later) -> later);
  }

  /** Returns the problem that prevents a check, if there is one. */
  public Optional<Problem> fault() {
    if (now.view().foreign().isPresent() || now.states().lastGood().isPresent()) {
      return now.view().foreign();
    }
    return now.view()
        .unreachable()
        .or(
            () ->
                Optional.of(
                    new Problem(
                        "The nodes no longer have a record of the last good state",
                        "",
                        "Run strixup apply. If the cluster was purged from another computer, run"
                            + " strixup watch --off.")));
  }

  /** Whether a run is in progress, from this computer or another. */
  public boolean running() {
    return now.running().isPresent() || now.othersLease().isPresent();
  }

  boolean takingDown() {
    return runningKind().takesDown();
  }

  /** For another computer's run, only the kind is known. */
  boolean mayBeRebooting() {
    if (now.othersLease().isEmpty()) {
      return now.running().stream()
          .flatMap(run -> run.status().cells().stream())
          .anyMatch(cell -> cell.phase() == Status.Phase.NEEDS_REBOOT);
    }
    return switch (runningKind()) {
      case APPLY, UPGRADE, ROLLBACK, REBOOT, MEND, TUNE -> true;
      case RESTART, PRUNE, DOWN, PURGE, BENCH -> false;
    };
  }

  private RunKind runningKind() {
    Optional<RunLine> run =
        now.othersLease().isPresent()
            ? now.view().record().run(now.othersLease().get().holder())
            : now.running().map(Run::line);
    return run.map(RunLine::kind).orElse(RunKind.APPLY);
  }

  /** Describes the run or benchmark in progress, if any. No repair starts while there is one. */
  public Optional<String> occupant() {
    if (running()) {
      return Optional.of(
          "strixup %s is running%s."
              .formatted(
                  runningKind().word(),
                  now.othersLease().isPresent() ? " from another computer" : ""));
    }
    return Optional.of("A benchmark is running; strixup cancel ends it.")
        .filter(text -> now.measuring());
  }

  /** Whether no run has started or changed the cluster since the earlier snapshot. */
  boolean unmovedSince(Watched earlier) {
    return !running()
        && now.view().record().generation() == earlier.now.view().record().generation()
        && now.own().map(Run::line).equals(earlier.now.own().map(Run::line));
  }

  /**
   * Whether a change is parked. The nodes are then partway to another state, and the owner decides
   * what happens next.
   */
  public boolean changeIsParked() {
    // A prune ends a parked run, and leaves its change as it stands.
    return !now.states().intact()
        && Stream.concat(now.view().record().lastRun().stream(), now.own().map(Run::line).stream())
            .limit(1)
            .anyMatch(run -> run.state() == Status.State.PARKED || run.kind() == RunKind.PRUNE);
  }
}
