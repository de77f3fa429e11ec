package dev.strixup.runtime.watch;

import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.Status;
import java.util.Optional;
import java.util.stream.Stream;

/** Where a watched cluster stands at one moment, and so what a check may do. */
public record Watched(Situation now) {

  /** Why there is nothing to check, if there is not. */
  public Optional<String> skip() {
    if (now.measuring()) {
      return Optional.of("a benchmark is under way");
    }
    if (now.running().isPresent() || now.othersLease().isPresent()) {
      return Optional.of("a run is under way");
    }
    if (now.states().lastApplied().filter(Applied::takenDown).isPresent()) {
      return Optional.of("it was taken down");
    }
    return now.states().lastGood().isEmpty()
        ? Optional.of("no run has proven it yet")
        : Optional.empty();
  }

  /** Whether no run has changed the cluster, or begun to, since the earlier look. */
  public boolean unmovedSince(Watched earlier) {
    return skip().isEmpty()
        && now.view().record().generation() == earlier.now.view().record().generation()
        && now.own().map(Run::line).equals(earlier.now.own().map(Run::line));
  }

  /** The nodes are then on their way to another state, and what becomes of that is the owner's. */
  public boolean changeIsParked() {
    // A prune ends a parked run, and leaves its change as it stands.
    return !now.states().intact()
        && Stream.concat(now.view().record().lastRun().stream(), now.own().map(Run::line).stream())
            .limit(1)
            .anyMatch(run -> run.state() == Status.State.PARKED || run.kind() == RunKind.PRUNE);
  }
}
