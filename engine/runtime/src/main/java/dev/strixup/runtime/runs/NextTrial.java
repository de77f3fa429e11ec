package dev.strixup.runtime.runs;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.workflows.trial.TrialSpec;
import java.util.List;
import java.util.Optional;

/**
 * A trial that is ready to start: its order, and what the state folder is to know of it.
 *
 * @param moves the versions that it moves, in words
 * @param noWayBack why a failure could not be taken back, though it should
 */
public record NextTrial(
    TrialSpec order,
    RunLabels labels,
    List<String> moves,
    Optional<String> noWayBack,
    ProvenStates proven,
    ProvenStates.Pending pending) {
  public Cluster cluster() {
    return pending.next().cluster();
  }

  /** That of its first bring-up. */
  public Cluster manifest() {
    return pending.next().manifest().at(pending.moves(), order.leastSpeed() != null);
  }

  public Optional<String> warning() {
    return noWayBack.map(
        why -> "warning: if this fails, the last good state is not brought back: " + why + ".");
  }

  void record(String runId, Home home) {
    proven.begin(home, pending.of(runId));
  }
}
