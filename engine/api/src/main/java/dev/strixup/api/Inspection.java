package dev.strixup.api;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What a step may look at: its settings, its node, the other nodes, and earlier steps' facts. */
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

  /** Every node but the one under inspection. */
  default List<Node> peers() {
    return nodes().stream().filter(other -> other.index() != node().index()).toList();
  }

  /** A fact about a node, if given. The spec must list it under {@code needs} or {@code uses}. */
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
   * The version that this run must bring the node to, named as by {@link Subject#versions}. Without
   * one, whatever the node has stands.
   */
  default Optional<String> version(String name) {
    return version(node(), name);
  }

  Optional<String> version(Node about, String name);

  /**
   * Whether the run's versions are yet to be proven. If they are, another run follows with the same
   * ones, to make them last.
   */
  boolean onTrial();

  /**
   * Whether this is a watch's check or repair, which nobody has agreed to. An input that has
   * changed since the last {@code apply}, such as a secret or a file that a setting names, is then
   * no drift and must not be put into service.
   */
  boolean repairing();

  /**
   * The round of {@code tune} that the settings are a candidate in, if they are. A server must then
   * be started anew for each round, and must answer no client.
   */
  default OptionalInt tuningRound() {
    return OptionalInt.empty();
  }

  /** Whether the cluster file waives a check that the spec lists. */
  boolean waived(String check);

  /**
   * A secret's value. Hand it to a command only as {@linkplain Command#withInput input}. The engine
   * blanks it in whatever the step reports.
   *
   * @throws StepFailure if the file or variable is missing or empty
   */
  String reveal(Secret secret);
}
