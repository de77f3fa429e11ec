package dev.strixup.api;

import java.util.List;

/**
 * One part of a node's desired state. A step reports what it finds and which changes would fix it.
 * Only the workflow decides when to make them.
 *
 * <p>A step therefore never sleeps, retries, reboots or keeps state between calls. It may be
 * inspected at any moment, from several threads, and its changes may be interrupted after any
 * command.
 *
 * @param <S> the record that holds the settings of the step's module
 */
public interface Step<S> {
  StepSpec<S> spec();

  /** Inspects one node, without changing anything. */
  Finding inspect(Inspection<S> inspection);

  /**
   * Returns the changes that would remove what this step owns from the node, or none if it is
   * already gone. Steps are removed in reverse order. The inspection has no facts, because the
   * cluster may be broken.
   */
  default Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return Removal.of(List.of());
  }

  /**
   * Whether the step owns a key, a token or another node's access. When a node is dropped from the
   * cluster, such steps are purged from it, while other steps are only stopped.
   */
  default boolean holdsTrust() {
    return false;
  }

  /**
   * Whether {@code restart} must leave this step's services running, because clients depend on
   * them.
   */
  default boolean outlastsRestart() {
    return false;
  }
}
