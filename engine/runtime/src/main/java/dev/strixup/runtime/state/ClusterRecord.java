package dev.strixup.runtime.state;

import static java.util.Objects.checkIndex;
import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.workflows.trial.TrialStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The record that every node keeps of its cluster. If two copies differ, the higher generation
 * wins.
 *
 * @param id stays the same when the cluster is renamed; empty until a run has written the record
 * @param runs the runs that changed something, oldest first
 * @param latest how the last of those runs ended; null while it is running
 */
public record ClusterRecord(
    String id,
    long generation,
    String name,
    States states,
    List<RunLine> runs,
    @Nullable TrialStatus latest) {
  private static final int MOST_RUNS = 2_000;
  private static final int RUNS_WITH_SETTINGS = 100;

  public ClusterRecord {
    requireNonNull(id);
    requireNonNull(name);
    runs = List.copyOf(runs);
    Stream.of(
            states.all().stream(),
            states.lastApplied().map(Applied::cluster).stream(),
            runs.stream().flatMap(run -> Stream.ofNullable(run.settings())))
        .flatMap(some -> some)
        .forEach(ClusterRecord::requireNodes);
  }

  /** A copy that fails this check cannot be parsed, and so counts as damaged. */
  private static void requireNodes(Cluster state) {
    checkIndex(0, state.nodes().size());
    state
        .steps()
        .forEach(step -> step.nodes().forEach(node -> checkIndex(node, state.nodes().size())));
  }

  /** Creates the record of a cluster whose nodes have none yet. */
  public static ClusterRecord unwritten(String name, States states, List<RunLine> runs) {
    return new ClusterRecord("", 0, name, states, runs, null);
  }

  public Optional<RunLine> lastRun() {
    return runs.stream().skip(Math.max(0, runs.size() - 1)).findFirst();
  }

  public Optional<RunLine> run(String runId) {
    return runs.stream().filter(line -> line.id().equals(runId)).findFirst();
  }

  public boolean writtenBy(String runId) {
    return lastRun().filter(line -> line.id().equals(runId)).isPresent();
  }

  /** Whether this record is a later generation of the other, and has not diverged from it. */
  public boolean continues(ClusterRecord other) {
    return id.equals(other.id)
        && generation > other.generation
        && other.lastRun().flatMap(line -> run(line.id())).isPresent();
  }

  public ClusterRecord with(States other) {
    return new ClusterRecord(id, generation, name, other, runs, latest);
  }

  /** Returns the next generation. Any other run that is still open is marked as superseded. */
  public ClusterRecord next(String newName, States now, RunLine line, @Nullable TrialStatus end) {
    List<RunLine> lines = new ArrayList<>();
    for (int index = Math.max(0, runs.size() + 1 - MOST_RUNS); index < runs.size(); index++) {
      RunLine earlier = runs.get(index).supersededAt(line.startedAt());
      if (!earlier.id().equals(line.id())) {
        lines.add(index > runs.size() - RUNS_WITH_SETTINGS ? earlier : earlier.withSettings(null));
      }
    }
    lines.add(line);
    return new ClusterRecord(id, generation + 1, newName, now, lines, end);
  }
}
