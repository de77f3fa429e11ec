package dev.strixup.runtime.runs;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StepIds;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.placement.Placer;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.States;
import dev.strixup.runtime.tune.TunedModel;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.trial.TrialSpec.Retreat;
import dev.strixup.workflows.tune.SearchSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans each kind of run from the cluster's record.
 *
 * @param access access to the nodes of the cluster file
 */
public record RunPlanner(
    RecordView view, ClusterAccess access, Map<String, ModuleContents> modules) {

  NextRun apply(Cluster unplaced, boolean restore) {
    States states = view.states();
    Cluster file = new Placer(access.to(unplaced), modules, states).place();
    if (states.good() == null || states.isGood(file)) {
      return reprove(RunKind.APPLY, file, manifest -> manifest, restore);
    }
    Retreat retreat = restore && !states.down() ? Retreat.IF_DOWN : Retreat.NEVER;
    CurrentKeys keys = new CurrentKeys(file, modules);
    boolean edit = !new Difference(keys.in(states.good()), file).none();
    return move(
        new Goal(RunKind.APPLY, file, states.owed(), retreat, null),
        (from, next) -> (edit ? from.afterEdit(next) : from.proving(next)).earlier(keys::in));
  }

  NextRun upgrade(Versions newer, int leastSpeed) {
    Goal goal = new Goal(RunKind.UPGRADE, replanned(good()), newer, Retreat.ALWAYS, leastSpeed);
    return move(goal, (from, next) -> from.afterUpgrade(next, newer));
  }

  /** A failed rollback does not restore the state that it started from if that was never proven. */
  NextRun rollback() {
    boolean intact = view.states().intact();
    Cluster target = view.states().rollbackTarget().orElseThrow();
    Retreat retreat = intact ? Retreat.ALWAYS : Retreat.NEVER;
    Goal goal = new Goal(RunKind.ROLLBACK, replanned(target), target.versions(), retreat, null);
    return move(goal, intact ? States::afterRollback : States::proving);
  }

  /**
   * A restart stops the services after the preflight, so a cluster that could not start again keeps
   * serving. A reboot comes before the preflight, because it may fix what a preflight step would
   * park on.
   */
  NextRun again(RunKind kind, Optional<String> model) {
    Cluster good = replanned(good());
    UnaryOperator<Manifest> work =
        switch (kind) {
          case RESTART -> manifest -> restarting(manifest, good, model);
          case REBOOT ->
              manifest ->
                  manifest
                      .doing(OneOff.REBOOT, access.to(good).nodeIndexes(), step -> true)
                      .with(Manifest.Arguments.endingBoots(access.to(good).boots()));
          default -> Manifest::asRepair;
        };
    return reprove(kind, good, work, true);
  }

  /** The run ends on the current versions, even if a candidate's image has replaced them. */
  NextRun tune(SearchSpec search) {
    Cluster good = replanned(good());
    TunedModel model = TunedModel.of(good, search.model(), modules);
    Versions now = live(good).versions();
    Versions moved =
        Versions.of(
            search.candidates().stream()
                .map(candidate -> live(model.with(candidate.settings()).cluster()).versions())
                .flatMap(after -> now.without(after).entries()));
    States from = view.states().owing(moved);
    return new NextRun(
        labels(RunKind.TUNE, good, List.of()),
        stage(from, good, moved, from.lastApplied(), States::proving),
        Optional.empty(),
        Retreat.ALWAYS,
        displacing(good),
        null,
        List.of(),
        Optional.empty(),
        false,
        search);
  }

  /** This run changes none of the record's states. */
  NextRun restartWithout(Set<String> absent, Optional<String> model) {
    Manifest manifest =
        new PartialRestart(access.to(replanned(good())), modules, absent).manifest(model);
    States states = view.states();
    return once(
        RunLabels.bare(RunKind.RESTART), new NextRun.Stage(manifest, states, states), false);
  }

  /** The servers of several models stop one by one, each just before it is started again. */
  private Manifest restarting(Manifest manifest, Cluster good, Optional<String> model) {
    if (good.placement() == null) {
      return manifest.tearingDown(OneOff.RESTART.id(), List.of(good), leftovers(good).late());
    }
    Predicate<String> displaces = ModuleContents.whose(modules, StepSpec::displaces);
    Manifest all = manifest;
    for (Scope server : good.scopes()) {
      Predicate<String> own = id -> good.scopeOf(id).filter(server::equals).isPresent();
      if (model.orElse(server.model()).equals(server.model())) {
        Cluster part =
            good.with(good.steps().stream().filter(step -> own.test(step.id())).toList());
        String id = StepIds.ofOneOff(OneOff.RESTART.id(), server);
        all = all.tearingDown(id, List.of(part), own.and(displaces));
      }
    }
    return all;
  }

  NextRun prune(List<Manifest.Deletion> agreed) {
    States states = view.states();
    DiskUse disks = DiskUse.of(access, modules, states);
    Manifest manifest =
        Manifest.of(access.cluster().with(List.of()))
            .doing(OneOff.PRUNE, List.of(0), step -> false)
            .with(new Manifest.Arguments(Map.of(), disks.spared(), disks.former(), agreed));
    return once(RunLabels.bare(RunKind.PRUNE), new NextRun.Stage(manifest, states, states), true);
  }

  NextRun down(RunKind kind, boolean powerOff) {
    States states = view.states();
    Cluster applied = new Placer(access, modules, states).asApplied();
    RunLabels labels = new RunLabels(kind, "", "", powerOff ? RunLabels.POWER_OFF : "");
    if (powerOff && kind == RunKind.DOWN) {
      // The services stay enabled, so that they start when the nodes are switched on.
      Manifest manifest = switchingOff(Manifest.of(applied.with(List.of())));
      return once(labels, new NextRun.Stage(manifest, states, states), false);
    }
    Leftovers leftovers = leftovers(applied);
    Manifest manifest = leftovers.down(kind == RunKind.PURGE ? OneOff.PURGE : OneOff.DOWN);
    Applied next = leftovers.applied(manifest);
    States done = kind == RunKind.PURGE ? States.NONE : states.applying(next.finished());
    return once(
        labels,
        new NextRun.Stage(
            powerOff ? switchingOff(manifest) : manifest, states.applying(next), done),
        kind == RunKind.DOWN && states.lastApplied().filter(Applied::takenDown).isPresent());
  }

  private Manifest switchingOff(Manifest manifest) {
    return manifest
        .doing(OneOff.POWER_OFF, List.of(0), step -> false)
        .with(Manifest.Arguments.endingBoots(access.boots()));
  }

  /** Plans a run that fails instead of parking, because it would only block the next run. */
  private NextRun once(RunLabels labels, NextRun.Stage stage, boolean recorded) {
    return new NextRun(
        labels,
        stage,
        Optional.empty(),
        Retreat.FAIL,
        List.of(),
        null,
        List.of(),
        Optional.empty(),
        recorded && view.everywhere(),
        null);
  }

  /** Plans a run to the last good state, or to the first state. It rolls back only if cancelled. */
  private NextRun reprove(
      RunKind kind, Cluster goal, UnaryOperator<Manifest> work, boolean restore) {
    States states = view.states();
    NextRun.Stage plain = stage(states, goal, states.owed(), states.lastApplied(), States::proving);
    Manifest manifest = work.apply(plain.manifest());
    boolean wayBack = restore && states.good() != null && !states.down();
    return new NextRun(
        labels(kind, goal, List.of()),
        new NextRun.Stage(manifest, plain.during(), plain.done()),
        Optional.of(plain).filter(stage -> !manifest.cluster().equals(plain.manifest().cluster())),
        wayBack ? Retreat.IF_CANCELLED : Retreat.NEVER,
        kind == RunKind.RESTART ? ids(goal) : displacing(goal),
        null,
        List.of(),
        Optional.empty(),
        states.settled() && view.everywhere(),
        null);
  }

  private record Goal(
      RunKind kind,
      Cluster cluster,
      Versions versions,
      Retreat retreat,
      @Nullable Integer leastSpeed) {}

  /** Plans a run that leaves the last good state, and records the versions to restore. */
  private NextRun move(Goal goal, BiFunction<States, Applied, States> success) {
    Optional<Cluster> good =
        new Difference(good().at(Versions.NONE), access.cluster()).replanned(modules);
    Versions now = live(good.orElse(goal.cluster)).versions();
    Versions after = live(goal.cluster).versions().overlaidWith(goal.versions);
    States from = view.states().owing(now.without(after).overlaidWith(good().versions()));
    NextRun.Stage next = stage(from, goal.cluster, goal.versions, from.lastApplied(), success);
    Optional<Cluster> wanted = good.filter(any -> goal.retreat != Retreat.NEVER);
    WayBack way = new WayBack(access, modules, goal.cluster);
    Optional<String> impossible =
        good.isEmpty()
            ? Optional.of("its modules can no longer be planned")
            : wanted.flatMap(way::missing);
    List<String> moves = goal.kind.moves() ? goal.versions.movesFrom(now) : List.of();
    return new NextRun(
        labels(goal.kind, goal.cluster, moves),
        next,
        good.map(
            state -> stage(from, state, from.owed(), next.during().lastApplied(), States::proving)),
        impossible.isPresent() ? Retreat.NEVER : goal.retreat,
        displacing(goal.cluster, good()),
        goal.leastSpeed,
        moves,
        impossible
            .or(() -> wanted.filter(any -> view.allAnswered()).flatMap(way::failedCheck))
            .filter(why -> goal.retreat != Retreat.NEVER),
        false,
        null);
  }

  private NextRun.Stage stage(
      States from,
      Cluster goal,
      Versions versions,
      Optional<Applied> last,
      BiFunction<States, Applied, States> success) {
    Leftovers leftovers = new Leftovers(goal, last, modules);
    Manifest manifest = leftovers.apply();
    Applied next = leftovers.applied(manifest);
    return new NextRun.Stage(
        manifest.pinnedTo(versions), from.applying(next), success.apply(from, next));
  }

  /** Plans a proven state again with the installed bundles, and with no version pinned. */
  public Cluster replanned(Cluster state) {
    return new Difference(state.at(Versions.NONE), state)
        .replanned(modules)
        .filter(it -> modules.keySet().containsAll(it.allModules()))
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "A module of the proven state is no longer installed",
                        "The state uses " + String.join(", ", state.allModules()),
                        "Reinstall its bundle. strixup bundles list shows the installed ones.")));
  }

  private Cluster good() {
    return view.states().lastGood().orElseThrow();
  }

  private Leftovers leftovers(Cluster goal) {
    return new Leftovers(goal, view.states().lastApplied(), modules);
  }

  private RunLabels labels(RunKind kind, Cluster goal, List<String> moves) {
    Map<String, String> fields = new StoredCluster(goal).checked(modules).fields();
    Stream<String> keys =
        view.states().lastApplied().stream()
            .flatMap(last -> new Difference(last.cluster(), goal).keys().stream());
    return new RunLabels(
        kind,
        fields.getOrDefault(Labels.MODEL, ""),
        fields.getOrDefault(Labels.IMAGE, ""),
        Stream.concat(keys, moves.stream()).collect(joining(", ")));
  }

  private LiveState live(Cluster cluster) {
    return new LiveState(access.to(cluster), modules);
  }

  private static List<String> ids(Cluster cluster) {
    return cluster.steps().stream().map(Plan.Entry::id).toList();
  }

  private List<String> displacing(Cluster... states) {
    Set<String> plain = ModuleContents.stepIds(modules, StepSpec::displaces);
    Set<String> ids = new TreeSet<>(plain);
    Stream.of(states)
        .flatMap(state -> state.scopes().stream())
        .forEach(server -> plain.forEach(id -> ids.add(StepIds.of(id, server))));
    return List.copyOf(ids);
  }
}
