package dev.strixup.runtime.runs;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.runtime.state.Intent;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.state.States;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.tune.SearchSpec;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run that is ready to start. Making one reads the nodes, and changes nothing.
 *
 * @param next the bring-up that it tries
 * @param back the bring-up that restores the last good state, if that is a different one
 * @param moves descriptions of the version changes
 * @param noWayBack why a failure could not be rolled back, if it should be and cannot
 * @param recorded whether the record already says what a success would write
 * @param search the search to run before the bring-up, if any
 */
public record NextRun(
    RunLabels labels,
    Stage next,
    Optional<Stage> back,
    TrialSpec.Retreat retreat,
    List<String> displacing,
    @Nullable Integer leastSpeed,
    List<String> moves,
    Optional<String> noWayBack,
    boolean recorded,
    @Nullable SearchSpec search) {

  /** One bring-up, and the record's states while it changes nodes and once it has succeeded. */
  public record Stage(Manifest manifest, States during, States done) {
    /**
     * Returns the manifest to give to a run. {@code base} is the record that it was planned from.
     */
    Manifest forRun(ClusterRecord base, RunLine line, boolean recorded) {
      return manifest.with(
          new Intent(base.with(States.NONE), line, forRecord(during), forRecord(done), recorded));
    }

    private static States forRecord(States states) {
      return states.map(Cluster::forRecord, skipped -> skipped);
    }
  }

  /** Returns the manifest of the first bring-up. */
  public Manifest manifest() {
    return leastSpeed == null ? next.manifest() : next.manifest().asTrial();
  }

  /** Returns a digest of the target settings, regardless of any other work needed to reach them. */
  public String digest() {
    return digest(labels.kind(), manifest().cluster(), moves);
  }

  public static String digest(RunKind kind, Cluster goal, List<String> moves) {
    List<String> steps =
        goal.steps().stream().filter(step -> !step.oneOff()).map(Plan.Entry::id).toList();
    return Checksum.of(
        Json.write(
            List.of(kind, goal.with(List.of()).placed(null).at(Versions.NONE), steps, moves)));
  }

  /** The manifest for a command that does the run's work itself, and so has no workflow. */
  public Manifest withoutEngine(ClusterRecord read) {
    int number = read.runs().stream().mapToInt(RunLine::number).max().orElse(0) + 1;
    String id = UUID.randomUUID().toString();
    RunLine line = RunLine.running(number, id, "", labels, System.currentTimeMillis());
    return next.forRun(base(read, line, read::runs), line, false);
  }

  public Optional<String> warning() {
    return noWayBack.map(
        why -> "warning: if this fails, the last good state cannot be brought back: " + why + ".");
  }

  /**
   * Returns the record to build on. Only an apply renames the cluster. {@code earlier} supplies the
   * runs that a first record starts with.
   */
  ClusterRecord base(ClusterRecord read, RunLine line, Supplier<List<RunLine>> earlier) {
    String name = labels.kind() == RunKind.APPLY ? manifest().cluster().name() : read.name();
    return read.generation() == 0
        ? new ClusterRecord(line.id(), 0, name, States.NONE, earlier.get(), null)
        : new ClusterRecord(read.id(), read.generation(), name, States.NONE, List.of(), null);
  }

  TrialSpec spec(ClusterRecord base, RunLine bare) {
    RunLine line = bare.withSettings(manifest().cluster().with(List.of()).forRecord());
    return new TrialSpec(
        digest(),
        Json.write(next.forRun(base, line, recorded)),
        back.map(stage -> Json.write(stage.forRun(base, line, false))).orElse(""),
        retreat,
        displacing,
        leastSpeed,
        recorded && labels.kind() == RunKind.APPLY,
        search,
        "");
  }
}
