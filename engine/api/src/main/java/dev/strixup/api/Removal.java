package dev.strixup.api;

import java.util.List;

/**
 * What {@code down} would do for one step on one node.
 *
 * @param left what stays on the node, in words for the user
 */
public record Removal(List<Change> changes, List<String> left) {
  /** How far {@code down} goes. */
  public enum Depth {
    /** Stop what runs and free its memory. */
    STOP,
    /** Also remove what the step added, but never the user's data or edits. */
    PURGE
  }

  public Removal {
    changes = List.copyOf(changes);
    left = List.copyOf(left);
  }

  public static Removal of(List<Change> changes) {
    return new Removal(changes, List.of());
  }

  public Removal leaving(String what) {
    return new Removal(changes, Lists.plus(left, what));
  }
}
