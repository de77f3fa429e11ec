package dev.strixup.runtime.runs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.States;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.trial.TrialSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the states that strixup 0.1.0 kept in the state folder, for a cluster whose nodes have no
 * record yet. It changes no file. The next run writes the result to the nodes.
 *
 * @param engine tells how the last run ended, which the files may not say; empty if the engine is
 *     stopped
 */
public record EarlierStates(Home home, Optional<EarlierRuns> engine) {

  /**
   * The content of {@code applied.json}. The first entry of {@code touched} is the cluster file as
   * it was applied.
   */
  record AppliedFile(Manifest manifest, List<Cluster> touched, long at, boolean done) {
    AppliedFile {
      requireNonNull(manifest);
      requireNonNull(touched.get(0));
    }

    Applied today() {
      List<Cluster> former = touched.subList(1, touched.size());
      Applied applied =
          new Applied(touched.get(0), manifest.formers(), former, at, manifest.takesDown(), false);
      return done ? applied.finished() : applied;
    }

    AppliedFile finished() {
      return new AppliedFile(manifest, touched, at, true);
    }
  }

  /** {@code proven.json}. */
  record ProvenFile(
      @Nullable Cluster good, @Nullable Cluster previous, Versions bad, @Nullable Pending pending) {
    ProvenFile {
      requireNonNull(bad);
    }
  }

  /**
   * A trial whose outcome was not yet recorded. If it succeeds, {@code before} becomes the previous
   * state.
   */
  record Pending(
      String run,
      AppliedFile next,
      AppliedFile back,
      Cluster from,
      boolean served,
      Versions moves,
      @Nullable Cluster before) {}

  /**
   * Reads the states stored under the name that was last applied to these nodes, because the same
   * nodes may have had several names.
   */
  public States read(Cluster file) {
    Map<Set<String>, String> names = namesByNodes();
    String name = names.getOrDefault(logins(file), file.name());
    States states = read(name);
    boolean ours =
        states.all().stream().anyMatch(state -> !Collections.disjoint(logins(state), logins(file)));
    if (!ours) {
      return States.NONE;
    }
    // Leave out other clusters' nodes. Until those clusters have records, nothing on their nodes
    // protects them from this cluster's teardown.
    file(name).ifPresent(applied -> names.remove(logins(applied)));
    Set<String> taken =
        names.values().stream()
            .flatMap(other -> read(other).lastApplied().stream())
            .filter(other -> !other.takenDown())
            .flatMap(other -> logins(other.cluster()).stream())
            .collect(toSet());
    return states.map(state -> withoutStepsOn(taken, state), skipped -> skipped);
  }

  /** Returns the last cluster name of each set of nodes that has no record yet. */
  private Map<Set<String>, String> namesByNodes() {
    Map<Set<String>, String> names = new HashMap<>();
    ClusterFolder.all(home).stream()
        .filter(folder -> folder.cached().isEmpty())
        .flatMap(folder -> applied(folder.name()).stream())
        .sorted(Comparator.comparingLong(AppliedFile::at))
        .map(last -> last.touched.get(0))
        .forEach(cluster -> names.put(logins(cluster), cluster.name()));
    return names;
  }

  private static Cluster withoutStepsOn(Set<String> logins, Cluster state) {
    List<Plan.Entry> steps = new ArrayList<>();
    for (Plan.Entry step : state.steps()) {
      List<Integer> nodes =
          step.nodes().stream()
              .filter(node -> !logins.contains(state.nodes().get(node).login()))
              .toList();
      if (!nodes.isEmpty()) {
        steps.add(new Plan.Entry(step.id(), nodes, List.of(), List.of()));
      }
    }
    return state.with(steps);
  }

  /** Returns the cluster file last applied under this name, for a watch that has no other file. */
  public Optional<Cluster> file(String name) {
    return applied(name).map(last -> last.touched.get(0));
  }

  private States read(String name) {
    Optional<Run> run = engine.flatMap(runs -> runs.latestRun(name));
    ProvenFile proven =
        Json.readFile(new ClusterFolder(home, name).file("proven.json"), ProvenFile.class)
            .orElse(new ProvenFile(null, null, Versions.NONE, null));
    Optional<AppliedFile> kept = applied(name);
    Pending pending = proven.pending;
    if (pending != null
        && run.filter(it -> it.id().equals(pending.run) && isOf(it, pending.next)).isPresent()) {
      return afterTrial(proven, pending, run.get());
    }
    Optional<AppliedFile> last =
        kept.or(() -> run.flatMap(this::fromHistory))
            .map(
                it ->
                    run.filter(ended -> ended.succeeded() && isOf(ended, it)).isPresent()
                        ? it.finished()
                        : it);
    Cluster good =
        proven.good == null && kept.isEmpty() && run.isPresent()
            ? engine.flatMap(runs -> runs.lastReached(name)).orElse(null)
            : proven.good;
    return last.map(it -> states(it, good, proven.previous, proven.bad)).orElse(States.NONE);
  }

  private static States afterTrial(ProvenFile proven, Pending trial, Run run) {
    if (run.succeeded()) {
      return states(trial.next.finished(), null, trial.before, proven.bad.without(trial.moves));
    }
    Versions bad = run.progress().refuted() ? proven.bad.overlaidWith(trial.moves) : proven.bad;
    return states(
        run.restored() ? trial.back.finished() : trial.next, trial.from, proven.previous, bad);
  }

  /** If the last run succeeded, it determines the last good state. */
  private static States states(
      AppliedFile last, @Nullable Cluster good, @Nullable Cluster previous, Versions bad) {
    if (last.done && last.manifest.teardowns().containsKey(OneOff.PURGE.id())) {
      return States.NONE;
    }
    Applied applied = last.today();
    boolean proves = last.done && !applied.removing();
    // Only an upgrade leaves a state that differs from the next one in nothing but its versions.
    Cluster now = proves ? applied.cluster().at(Versions.NONE) : good;
    boolean upgraded = now != null && previous != null && new Difference(previous, now).none();
    return new States(applied, now, previous, upgraded ? previous : null, bad, applied.takenDown());
  }

  /** Reads the applied state from the run's history, because the first release kept no files. */
  private Optional<AppliedFile> fromHistory(Run run) {
    TrialSpec.Stage stage = run.restored() ? TrialSpec.Stage.BACK : TrialSpec.Stage.NEXT;
    return engine
        .filter(runs -> run.kind() != RunKind.PRUNE)
        .flatMap(runs -> runs.reader().manifest(run.line(), stage))
        .map(
            manifest ->
                new AppliedFile(
                    manifest,
                    List.of(manifest.cluster().at(Versions.NONE)),
                    run.status().startedAt(),
                    run.succeeded() || run.restored()));
  }

  /** Whether this manifest is the last one that the run was given. */
  private boolean isOf(Run run, AppliedFile applied) {
    return run.kind() != RunKind.PRUNE
        && engine
            .flatMap(runs -> runs.reader().manifest(run.line(), TrialSpec.Stage.NEXT))
            .filter(
                given ->
                    given.pinnedTo(Versions.NONE).equals(applied.manifest.pinnedTo(Versions.NONE)))
            .isPresent();
  }

  private Optional<AppliedFile> applied(String name) {
    return Json.readFile(new ClusterFolder(home, name).file("applied.json"), AppliedFile.class);
  }

  private static Set<String> logins(Cluster cluster) {
    return cluster.nodes().stream().map(Cluster.Member::login).collect(toSet());
  }
}
