package dev.strixup.api;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What a step can read: its settings, its node, the other nodes, and earlier steps' facts. */
public interface Inspection<S> {
  S settings();

  String clusterName();

  /** The node under inspection. */
  Node node();

  /** Every node, in the order of the cluster file. */
  List<Node> nodes();

  default Node head() {
    return nodes().get(0);
  }

  /** Every node except the one under inspection. */
  default List<Node> peers() {
    return nodes().stream().filter(other -> other.index() != node().index()).toList();
  }

  /**
   * Returns a fact about a node, if a step has provided it. This step's spec must list the fact
   * under {@code needs} or {@code uses}.
   */
  Optional<String> findFact(Node about, String name);

  default String fact(Node about, String name) {
    return findFact(about, name)
        .orElseThrow(
            () -> new IllegalStateException("No step gave " + name + " for " + about.name()));
  }

  default String fact(String name) {
    return fact(node(), name);
  }

  /**
   * Returns the pinned version that this run must bring the node to. The name is a key of {@link
   * Subject#versions}. If the result is empty, the node keeps the version that it has.
   */
  default Optional<String> version(String name) {
    return version(node(), name);
  }

  Optional<String> version(Node about, String name);

  /**
   * Whether the run's versions are still unproven. If they pass their proof, the steps run again
   * with the same versions, to make them permanent.
   */
  boolean onTrial();

  /**
   * Whether this is a health check or a repair by {@code watch}, which no user has confirmed. In
   * that case, an input that has changed since the last {@code apply}, such as a secret or a file
   * that a setting names, does not count as drift and must not be put into service.
   */
  boolean repairing();

  /**
   * The number of the {@code tune} round, if these settings are a candidate in one. The server must
   * then be restarted for each round, and must not answer clients.
   */
  default OptionalInt tuningRound() {
    return OptionalInt.empty();
  }

  /** Whether the cluster file waives a check that the spec lists. */
  boolean waived(String check);

  /**
   * Returns a secret's value. Pass it to a command only as {@linkplain Command#withInput input}.
   * The engine redacts it from everything that the step reports.
   *
   * @throws StepFailure if the file or variable is missing or empty
   */
  String reveal(Secret secret);
}
