package dev.strixup.cli.workspace;

import dev.strixup.api.StepFailure;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.NextTrial;
import dev.strixup.runtime.runs.ProvenStates;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Trials;
import dev.strixup.workflows.Status;
import java.util.Optional;
import java.util.SortedMap;

/** A cluster file on its way to a run: checked as this is made, then agreed to, then submitted. */
public final class Submission {
  private final CommandContext workspace;
  private final ClusterFile.Checked checked;
  private final ClusterAccess access;
  private final RunStarter starter;
  private final boolean allInReach;
  private Standing standing;

  /** What the engine and the state folder said at one moment, and the run that follows from it. */
  private record Standing(
      Optional<Run> underWay, Optional<Applied> last, ProvenStates proven, Applied next) {
    static Standing of(CommandContext workspace, Cluster file) {
      Optional<Run> latest = new RunStarter(workspace, file.name()).makeWayForApply();
      Optional<Applied> last = workspace.applied(latest, file.name());
      return new Standing(
          latest.filter(Run::open),
          last,
          workspace.proven(file, latest, last),
          new NextRun(workspace.home(), file, last).apply(workspace.modules()));
    }
  }

  /** A node may be out of reach only if a run is under way, which may be rebooting it. */
  public Submission(CommandContext workspace, ClusterFile file) {
    this.workspace = workspace;
    checked = workspace.check(file);
    ClusterAccess fromFile = workspace.access(checked);
    try {
      checked.secrets().forEach(fromFile.handover()::reveal);
    } catch (StepFailure missing) {
      throw new BadInput(
          file.path() + ": " + missing.problem().problem(), missing.problem().remedy());
    }
    workspace.wakeEngine();
    workspace.process().takeOver(fromFile);
    InteractiveLogin login = new InteractiveLogin(fromFile, workspace.terminal());
    SortedMap<Integer, RuntimeException> unusable = login.attempt();
    allInReach = unusable.isEmpty();
    starter = new RunStarter(workspace, file.name());
    standing = Standing.of(workspace, checked.cluster());
    if (standing.underWay.isEmpty()) {
      login.require(unusable);
    }
    access = fromFile.to(standing.next.manifest().at(standing.proven.owed(), false));
    InteractiveLogin.toDropped(access, workspace.terminal());
  }

  /** Its cluster is the manifest: the file's steps, and the stop of what the file has dropped. */
  public ClusterAccess access() {
    return access;
  }

  /** As a run's status gives it. */
  public String digest() {
    return standing.next.manifest().digest();
  }

  public boolean allInReach() {
    return allInReach;
  }

  public Optional<Run> underWay() {
    return standing.underWay;
  }

  public OwnReboot ownReboot() {
    return new OwnReboot(workspace, checked, access);
  }

  /** Whether the user said yes to this very plan before the worker gave the command back. */
  public boolean agreed() {
    return workspace.process().earlier().agreedTo().equals(Optional.of(access.cluster().digest()));
  }

  public void agree() {
    workspace.process().agreed(access.cluster().digest());
  }

  /** For after a question: runs may have begun or ended while the user thought. */
  public void lookAgain() {
    standing = Standing.of(workspace, checked.cluster());
  }

  /** The logins and the secrets go with the plan. Gives the run's id. */
  public String submit(boolean restore) {
    Optional<NextTrial> trial =
        new Trials(workspace.home(), standing.proven, standing.last, access, workspace.modules())
            .apply(checked.cluster(), underWay().flatMap(Run::trial).isPresent(), restore);
    trial.flatMap(NextTrial::warning).ifPresent(workspace.terminal()::note);
    workspace.process().passOn(access);
    String id =
        trial.isPresent()
            ? starter.start(trial.get(), access)
            : starter
                .start(standing.next, standing.proven, standing.last, access)
                .orElseGet(() -> starter.start(standing.next, access));
    // The plan alone wakes a parked run. One that is at work may have met a fault since mended.
    if (underWay().filter(run -> run.status().state() == Status.State.RUNNING).isPresent()) {
      workspace.tell(runs -> runs.resume(access.cluster().name()));
    }
    access.connections().close();
    return id;
  }
}
