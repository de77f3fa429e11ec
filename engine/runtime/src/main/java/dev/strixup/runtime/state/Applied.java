package dev.strixup.runtime.state;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.workflows.Plan;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The state that was last applied to the nodes. It is used to find what the cluster file no longer
 * names.
 *
 * @param stopping the states that the run removes from the nodes; empty once it has succeeded
 * @param former what earlier cluster files put on the same nodes, which a purge removes
 * @param at when the state was applied, in epoch milliseconds
 * @param removing whether the run takes the cluster down
 * @param done whether the run has succeeded
 */
public record Applied(
    Cluster cluster,
    List<Cluster> stopping,
    List<Cluster> former,
    long at,
    boolean removing,
    boolean done) {

  public Applied {
    cluster = withoutOrder(cluster);
    stopping = stopping.stream().map(Applied::withoutOrder).toList();
    former = former.stream().map(Applied::withoutOrder).toList();
  }

  /** A teardown needs only which steps there were, and on which nodes. */
  private static Cluster withoutOrder(Cluster state) {
    return state.with(
        state.steps().stream()
            .map(step -> new Plan.Entry(step.id(), step.nodes(), List.of(), List.of()))
            .toList());
  }

  public Applied finished() {
    return new Applied(cluster, List.of(), former, at, removing, true);
  }

  public boolean takenDown() {
    return done && removing;
  }

  /** Returns every state that may be running on some node. */
  public List<Cluster> standing() {
    return Stream.concat(removing ? Stream.of() : Stream.of(cluster), stopping.stream()).toList();
  }

  /** Returns every state that may have left something on the nodes. */
  public List<Cluster> touched() {
    return Stream.concat(Stream.of(cluster), former.stream()).toList();
  }

  Applied map(UnaryOperator<Cluster> change) {
    return new Applied(
        change.apply(cluster),
        stopping.stream().map(change).toList(),
        former.stream().map(change).toList(),
        at,
        removing,
        done);
  }
}
