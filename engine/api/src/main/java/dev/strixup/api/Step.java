package dev.strixup.api;

import java.util.List;

/**
 * One piece of a node's end state. A step says what is true and what would fix it; the workflow
 * alone decides when. So a step never sleeps, retries, reboots or remembers: it may be inspected at
 * any moment, from several threads, and its changes may be cut off after any command.
 *
 * @param <S> the record that holds the settings of the step's module
 */
public interface Step<S> {
  StepSpec<S> spec();

  /** Looks at one node, changing nothing. */
  Finding inspect(Inspection<S> inspection);

  /**
   * The changes that would take what this step owns off the node, or none if it is already gone.
   * Steps are removed in reverse order, and without facts, since the cluster may be broken.
   */
  default Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return Removal.of(List.of());
  }

  /**
   * Whether what the step owns includes a key, a token or another node's access. A node that is
   * dropped from the cluster is purged of such a step, while the others are only stopped.
   */
  default boolean holdsTrust() {
    return false;
  }

  /** Whether {@code restart} leaves what the step owns running, since clients depend on it. */
  default boolean outlastsRestart() {
    return false;
  }
}
