package dev.strixup.runtime.runs;

import dev.strixup.runtime.record.Lease;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.States;
import dev.strixup.workflows.Status;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A snapshot of a cluster, from its record and this controller's engine.
 *
 * @param own the run that is open in this engine, or else its latest
 * @param measuring whether this engine is running a benchmark
 * @param listed the id of the last run in the state folder's list
 */
public record Situation(RecordView view, Optional<Run> own, boolean measuring, String listed) {

  /** Creates the snapshot for a controller that has no engine. */
  public static Situation of(RecordView view) {
    return new Situation(view, Optional.empty(), false, "");
  }

  public String cluster() {
    return view.known().file().name();
  }

  public States states() {
    return view.states();
  }

  public Optional<Run> running() {
    return own.filter(run -> run.status().state() == Status.State.RUNNING);
  }

  public Optional<Run> parked() {
    return own.filter(run -> run.status().state() == Status.State.PARKED);
  }

  /** The lease, unless this engine's running run has it. */
  public Optional<Lease> othersLease() {
    return view.lease()
        .filter(lease -> running().filter(run -> run.id().equals(lease.holder())).isEmpty());
  }

  /** Returns the most recently active run, from any computer. */
  public Optional<Run> latest() {
    Optional<Run> recorded =
        view.record()
            .lastRun()
            .filter(line -> own.filter(run -> run.id().equals(line.id())).isEmpty())
            .map(
                line ->
                    Run.recorded(
                        cluster(), line, view.record().latest(), view.lease().isPresent()));
    return running()
        .or(
            () ->
                Stream.concat(own.stream(), recorded.stream())
                    .max(Comparator.comparingLong(run -> run.status().since())));
  }

  public Conflicts.Action action(RunKind wanted) {
    if (running().isPresent()) {
      Run run = running().get();
      // A run of strixup 0.1.0 cannot accept this release's plans.
      boolean deaf = (run.line().earlier() || overtaken(run)) && wanted == RunKind.APPLY;
      return run.retreating() || deaf
          ? Conflicts.whileOutOfReach(wanted, run.kind())
          : Conflicts.whileRunning(wanted, run.kind());
    }
    if (othersLease().isPresent()) {
      return Conflicts.whileOutOfReach(wanted, latest().map(Run::kind).orElse(RunKind.APPLY));
    }
    Conflicts.Action ofBench =
        measuring ? Conflicts.whileRunning(wanted, RunKind.BENCH) : Conflicts.Action.START;
    if (parked().isEmpty() || ofBench == Conflicts.Action.REFUSE || wanted == RunKind.BENCH) {
      return ofBench;
    }
    Run run = parked().get();
    return run.retreating() || run.line().earlier() || overtaken(run)
        ? Conflicts.Action.CANCEL
        : Conflicts.whileParked(wanted, run.kind());
  }

  /**
   * Whether a run from another computer has changed the cluster since this one began. If this one
   * were given a new file, it would change the cluster last and yet come first in the history.
   */
  private boolean overtaken(Run run) {
    return view.record()
        .lastRun()
        .filter(last -> !last.id().equals(run.id()) && last.number() >= run.line().number())
        .isPresent();
  }
}
