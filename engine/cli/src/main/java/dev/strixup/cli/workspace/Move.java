package dev.strixup.cli.workspace;

import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.NextTrial;
import dev.strixup.runtime.runs.ProvenStates;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.runtime.runs.Trials;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * An upgrade, a rollback or a restart on its way to a run. It starts from what was proven; the file
 * only names the cluster, and says how to reach it.
 */
public final class Move {
  private final CommandContext workspace;
  private final ClusterFile file;
  private final RunKind kind;
  private final Cluster nodes;
  private final Optional<Run> latest;
  private final Optional<Applied> last;
  private final ProvenStates proven;
  private final List<StoredProblem> warnings = new ArrayList<>();

  public Move(CommandContext workspace, ClusterFile file, RunKind kind) {
    this.workspace = workspace;
    this.file = file;
    this.kind = kind;
    nodes = file.bare();
    latest = workspace.latest(file.name());
    Optional<Run> other = running().filter(run -> run.kind() != kind);
    if (other.isPresent()) {
      throw RunStarter.inTheWay(other.get());
    }
    last = workspace.applied(latest, file.name());
    proven = workspace.proven(nodes, latest, last);
    if (proven.lastGood().isEmpty()) {
      throw new CannotContinue(
          "The %s needs a proven state, and no run of %s has reached one"
              .formatted(kind.word(), file.name()),
          "",
          "Bring it up first: strixup apply " + file.path());
    }
  }

  private Optional<Run> running() {
    return latest.filter(run -> run.status().state() == Status.State.RUNNING);
  }

  /** Follows the one of this kind that is at work, if there is one. Gives the exit code. */
  public Optional<Integer> join() {
    return running()
        .map(
            run -> {
              String since = Words.date(run.status().startedAt());
              workspace
                  .terminal()
                  .line("Joining the %s that started at %s.".formatted(kind.word(), since));
              return new RunFollower(workspace, run, file.path().toString()).follow(latest);
            });
  }

  public ProvenStates proven() {
    return proven;
  }

  public Optional<Applied> last() {
    return last;
  }

  /** Shows the warnings now, and adds them to the JSON, whether or not a run follows. */
  public void warn(List<StoredProblem> more) {
    ProblemView.warnings(more).forEach(workspace.terminal()::tell);
    warnings.addAll(more);
  }

  /** A proven state with the steps of today's bundles, and a login to each of its nodes. */
  public ClusterAccess logIn(Cluster state) {
    Cluster cluster =
        new Difference(state.at(Versions.NONE, false), nodes)
            .replanned(workspace.modules())
            .filter(it -> workspace.modules().keySet().containsAll(it.sections().keySet()))
            .orElseThrow(
                () ->
                    new CannotContinue(
                        "A module of the proven state is no longer installed",
                        "It has " + String.join(", ", state.sections().keySet()),
                        "Install its bundle again: strixup bundles list shows what there is."));
    ClusterFile.Checked checked = new StoredCluster(cluster).checked(workspace.modules());
    ClusterAccess access = workspace.access(checked);
    checked.secrets().forEach(access.handover()::reveal);
    InteractiveLogin login = new InteractiveLogin(access, workspace.terminal());
    login.require(login.attempt());
    return access;
  }

  /**
   * Shows the plan, has it agreed to, and follows the trial. Gives the exit code.
   *
   * @param mayReboot whether it may reboot nodes that the plan cannot name yet
   */
  public int perform(
      ClusterAccess access, Function<Trials, NextTrial> which, boolean mayReboot, Runnable ask) {
    NextTrial trial =
        which.apply(new Trials(workspace.home(), proven, last, access, workspace.modules()));
    Cluster manifest = trial.manifest();
    InteractiveLogin.toDropped(access.to(manifest), workspace.terminal());
    if (!workspace.process().earlier().agreedTo().equals(Optional.of(manifest.digest()))) {
      PlanView plan = workspace.survey(access.to(manifest));
      OwnReboot ownReboot =
          new OwnReboot(
              workspace, new StoredCluster(trial.cluster()).checked(workspace.modules()), access);
      boolean rebootsItself = ownReboot.due(node -> mayReboot || plan.reboots(node));
      trial
          .moves()
          .forEach(
              move ->
                  workspace
                      .terminal()
                      .tell((kind == RunKind.UPGRADE ? "Newer: " : "Back: ") + move));
      workspace.terminal().tell(plan.text());
      trial.warning().ifPresent(workspace.terminal()::note);
      if (rebootsItself) {
        ownReboot.announce();
      }
      ask.run();
      requireNoOtherSince();
      if (rebootsItself) {
        ownReboot.prepare();
      }
      workspace.process().agreed(manifest.digest());
    }
    workspace.cancelBench(file.name());
    workspace.process().passOn(access);
    String id = new RunStarter(workspace, file.name()).start(trial, access);
    access.connections().close();
    return new RunFollower(workspace, file, id, kind)
        .alsoReporting(warnings)
        .follow(Optional.empty());
  }

  /** The user may have taken any time to answer. */
  public void requireNoOtherSince() {
    new RunStarter(workspace, file.name()).requireNoneSince(latest, kind);
  }

  /** For when there is nothing to do. Gives the exit code. */
  public int current(String why) {
    workspace.terminal().line(why);
    workspace
        .terminal()
        .object(
            new TreeMap<>(Map.of("name", file.name(), "outcome", "current", "warnings", warnings)));
    return 0;
  }
}
