package dev.strixup.runtime.runs;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Secret;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.trial.TrialSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The trials that a cluster can have next. Making one reads the nodes, and changes nothing.
 *
 * @param last what was last handed to a run
 */
public record Trials(
    Home home,
    ProvenStates proven,
    Optional<Applied> last,
    ClusterAccess access,
    Map<String, ModuleContents> modules) {

  /**
   * Nothing where a plain run will do: no state has been proven yet, or the file is that state.
   *
   * @param joins whether a trial is under way, which then takes the file
   * @param restore whether to go back if the change takes the service down and fails
   */
  public Optional<NextTrial> apply(Cluster file, boolean joins, boolean restore) {
    if (proven.lastGood().isEmpty() || (!joins && proven.isGood(file))) {
      return Optional.empty();
    }
    boolean served = proven.served() || live(proven.lastGood().get()).serving().orElse(false);
    TrialSpec.Retreat retreat =
        restore && served ? TrialSpec.Retreat.IF_DOWN : TrialSpec.Retreat.NEVER;
    return Optional.of(trial(new Goal(RunKind.APPLY, file, proven.owed(), served), retreat, null));
  }

  /** The access is to the last good state. */
  public NextTrial upgrade(Versions newer, int leastSpeed) {
    return trial(
        new Goal(RunKind.UPGRADE, access.cluster(), newer, true),
        TrialSpec.Retreat.ALWAYS,
        leastSpeed);
  }

  /** The access is to the state before. A state that was never proven is none to go back to. */
  public NextTrial rollback() {
    Versions versions = proven.before(last).orElseThrow().versions();
    TrialSpec.Retreat retreat =
        proven.intact(last) ? TrialSpec.Retreat.ALWAYS : TrialSpec.Retreat.NEVER;
    return trial(new Goal(RunKind.ROLLBACK, access.cluster(), versions, true), retreat, null);
  }

  private record Goal(RunKind kind, Cluster cluster, Versions versions, boolean served) {}

  private NextTrial trial(Goal goal, TrialSpec.Retreat retreat, @Nullable Integer leastSpeed) {
    Cluster kept = proven.lastGood().orElseThrow();
    Optional<Cluster> replanned =
        new Difference(kept.at(Versions.NONE, false), goal.cluster).replanned(modules);
    Cluster good = replanned.orElse(goal.cluster);
    Optional<String> obstacle =
        replanned.isEmpty()
            ? Optional.of("its modules no longer make a plan")
            : obstacle(good, goal.cluster);

    Versions now = live(good).versions();
    Versions after = live(goal.cluster).versions().overlaidWith(goal.versions);
    Cluster from = kept.at(now.without(after).overlaidWith(kept.versions()), false);
    Applied next = new NextRun(home, goal.cluster, last).apply(modules);
    Applied back = new NextRun(home, good, Optional.of(next)).apply(modules);
    TrialSpec order =
        new TrialSpec(
            next.manifest().digest(),
            Json.write(next.manifest().at(goal.versions, false)),
            Json.write(back.manifest().at(from.versions(), false)),
            obstacle.isPresent() ? TrialSpec.Retreat.NEVER : retreat,
            displacing(),
            leastSpeed,
            "");
    List<String> moves = goal.kind.moves() ? goal.versions.movesFrom(now) : List.of();
    return new NextTrial(
        order,
        RunLabels.of(goal.kind, goal.cluster, modules, last, moves),
        moves,
        obstacle.filter(why -> retreat != TrialSpec.Retreat.NEVER),
        proven,
        new ProvenStates.Pending(
            "", goal.kind, next, back, from, goal.served, goal.versions, before(goal, from)));
  }

  /** What would keep the last good state from coming back. Its secrets go with the logins. */
  private Optional<String> obstacle(Cluster good, Cluster goal) {
    List<Secret> secrets = new StoredCluster(good).checked(modules).secrets();
    access.handover().fromThisLogin(secrets);
    for (Secret secret : secrets) {
      if (access.handover().find(secret).isEmpty()) {
        return Optional.of("it needs the secret in " + secret.reference() + ", which is missing");
      }
    }
    for (int node : access.to(good).nodeIndexes()) {
      try {
        if (!goal.nodes().contains(good.nodes().get(node))) {
          access.to(good).connect(node);
        }
      } catch (ConnectionLost | Refusal away) {
        return Optional.of("it needs " + good.nodeNames().get(node) + ", which is out of reach");
      }
    }
    return Optional.empty();
  }

  /** A rollback uses the state before up, so that a second one does not undo it. */
  private @Nullable Cluster before(Goal goal, Cluster from) {
    if (goal.kind == RunKind.ROLLBACK) {
      return proven.intact(last) ? null : proven.previous();
    }
    return goal.kind == RunKind.APPLY && new Difference(from, goal.cluster).none()
        ? proven.previous()
        : from;
  }

  private LiveState live(Cluster cluster) {
    return new LiveState(access.to(cluster), modules);
  }

  private List<String> displacing() {
    return modules.values().stream()
        .flatMap(module -> module.steps().stream())
        .filter(step -> step.spec().displaces())
        .map(step -> step.spec().id())
        .toList();
  }
}
