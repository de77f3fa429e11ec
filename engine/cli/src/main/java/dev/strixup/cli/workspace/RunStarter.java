package dev.strixup.cli.workspace;

import dev.strixup.cli.view.Words;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.NextTrial;
import dev.strixup.runtime.runs.ProvenStates;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.runtime.runs.RunLabels;
import dev.strixup.workflows.Status;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives a cluster one run at a time. */
public record RunStarter(CommandContext workspace, String cluster) {
  /**
   * Lets a teardown that is at work finish, and cancels any other run of another kind.
   *
   * @return the latest run, which is over or can be joined
   */
  public Optional<Run> makeWay(RunKind kind) {
    return clear(run -> run.kind() != kind);
  }

  /** Ending an upgrade or a rollback halfway would leave a state that nobody has proven. */
  public void requireNoMove() {
    workspace.latest(cluster).ifPresent(this::requireNoMove);
  }

  private void requireNoMove(Run run) {
    if (run.kind().moves() && run.status().state() == Status.State.RUNNING) {
      throw inTheWay(run);
    }
  }

  /** Gives the latest run, unless that is at work and of another kind. */
  public Optional<Run> requireNoOther(RunKind kind) {
    Optional<Run> latest = workspace.latest(cluster);
    if (latest
        .filter(run -> run.kind() != kind && run.status().state() == Status.State.RUNNING)
        .isPresent()) {
      throw inTheWay(latest.get());
    }
    return latest;
  }

  /** For after a question, which may have stood for hours. */
  public void requireNoneSince(Optional<Run> latest, RunKind kind) {
    if (!workspace.latest(cluster).map(Run::mark).equals(latest.map(Run::mark))) {
      throw new CannotContinue(
          "Another run has worked on " + cluster + " meanwhile, so nothing was changed",
          "",
          "Run strixup " + kind.command() + " again.");
    }
  }

  /** A restart that is cut short leaves the services stopped, so {@code apply} lets it end. */
  Optional<Run> makeWayForApply() {
    return clear(run -> run.kind() != RunKind.APPLY, run -> true);
  }

  static CannotContinue inTheWay(Run run) {
    String command = "strixup " + run.kind().command();
    return new CannotContinue(
        "%s is at work on %s, so nothing was changed"
            .formatted("strixup " + run.kind().word(), run.cluster()),
        "It started at " + Words.date(run.status().startedAt()),
        "Wait for its end: %s follows it. Or end it with strixup cancel%s."
            .formatted(command, run.trial().isPresent() ? ", which goes back" : ""));
  }

  Optional<Run> clear(Predicate<Run> inTheWay) {
    return clear(inTheWay, other -> other.kind().takesDown() || other.retreating());
  }

  /** Of the runs in the way, one that is at work and awaited may end. Any other is cancelled. */
  private Optional<Run> clear(Predicate<Run> inTheWay, Predicate<Run> awaited) {
    while (true) {
      Optional<Run> latest = workspace.latest(cluster);
      if (latest.filter(Run::open).filter(inTheWay.or(Run::retreating)).isEmpty()) {
        return latest;
      }
      Run other = latest.get();
      requireNoMove(other);
      RunFollower follower = new RunFollower(workspace, other, "");
      if (other.status().state() == Status.State.RUNNING && awaited.test(other)) {
        workspace.terminal().tell(waitingFor(other));
        follower.await();
      } else {
        follower.leave();
        workspace.terminal().line("Cancelled the run that was under way.");
      }
    }
  }

  private String waitingFor(Run other) {
    String waiting = "%s. Waiting for that; strixup %s ends it.";
    if (other.kind().takesDown()) {
      return waiting.formatted(cluster + " is being taken down", "cancel");
    }
    return other.retreating()
        ? waiting.formatted(cluster + " is going back", "cancel --no-restore")
        : waiting.formatted("A " + other.kind().word() + " is at work on " + cluster, "cancel");
  }

  /** Records the manifest and hands it over, with the secrets. Gives the run's id. */
  public String start(Applied next, ClusterAccess access) {
    RunKind kind = RunKind.of(next.manifest());
    return start(
        () -> {
          Optional<Run> latest = clear(run -> run.kind() != kind || run.trial().isPresent());
          Optional<Applied> last = workspace.applied(latest, cluster);
          ProvenStates proven = workspace.proven(next.cluster(), latest, last);
          return start(next, proven, last, access);
        });
  }

  /** The same for a run that leaves the cluster's state, and its record, as they are. */
  public String startAside(Cluster manifest, ClusterAccess access) {
    RunLabels labels = RunLabels.bare(RunKind.of(manifest));
    return start(
        () -> {
          // This notes how the last run has ended, while that is still the latest.
          workspace.applied(makeWay(labels.kind()), cluster);
          return workspace.ask(
              runs -> access.handover().deliverFor(() -> runs.apply(manifest, labels, () -> {})));
        });
  }

  /** The same where the way is known to be clear. Nothing if it was not. */
  Optional<String> start(
      Applied next, ProvenStates proven, Optional<Applied> last, ClusterAccess access) {
    RunLabels labels =
        RunLabels.of(
            RunKind.of(next.manifest()), next.cluster(), workspace.modules(), last, List.of());
    Runnable record = () -> proven.record(next, workspace.home());
    return workspace.ask(
        runs -> access.handover().deliverFor(() -> runs.apply(next.manifest(), labels, record)));
  }

  /** Only an {@code apply} hands its order to a trial that is under way. */
  String start(NextTrial next, ClusterAccess access) {
    return start(
        () -> {
          clear(
              run ->
                  run.trial().isEmpty()
                      || run.kind() != RunKind.APPLY
                      || next.labels().kind().moves());
          return workspace.ask(
              runs -> access.handover().deliverFor(() -> runs.trial(next, workspace.home())));
        });
  }

  private static String start(Supplier<Optional<String>> attempt) {
    return Stream.generate(attempt).flatMap(Optional::stream).findFirst().orElseThrow();
  }
}
