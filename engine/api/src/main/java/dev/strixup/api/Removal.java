package dev.strixup.api;

import java.util.List;

/**
 * What {@code down} would do for one step on one node.
 *
 * @param left what stays on the node, described for the user
 */
public record Removal(List<Change> changes, List<String> left) {
  /** How much {@code down} removes. */
  public enum Depth {
    /** Stop what is running and free its memory. */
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
