package dev.strixup.api;

import java.util.List;

/**
 * One change to a node, as a value that {@code plan} can show and {@code apply} can run.
 *
 * @param summary a short imperative phrase, such as "Install ethtool". The workflow concludes that
 *     changes had no effect when it sees the same summaries again, so leave out times and counts.
 * @param diff lines that start with + or -; may be empty
 */
public record Change(String summary, String diff, Kind kind, Action action) {
  /** What a change means to the user. */
  public enum Kind {
    ORDINARY,
    /** Takes effect at the next boot, so the plan announces a reboot. */
    AT_NEXT_BOOT,
    /** Stops or restarts something that a model server depends on. */
    INTERRUPTING,
    /** A measurement or a test, which configures nothing and is not counted as a change. */
    PROOF
  }

  /** Makes the change. The action may be interrupted after any command, and then run again. */
  @FunctionalInterface
  public interface Action {
    void apply(Shell shell);
  }

  public static Change of(String summary, Action action) {
    return new Change(summary, "", Kind.ORDINARY, action);
  }

  /** Creates a change that runs the commands in order. */
  public static Change of(String summary, Command... commands) {
    List<Command> all = List.of(commands);
    return of(summary, shell -> all.forEach(shell::run));
  }

  public Change withDiff(String lines) {
    return new Change(summary, lines, kind, action);
  }

  public Change atNextBoot() {
    return new Change(summary, diff, Kind.AT_NEXT_BOOT, action);
  }

  /**
   * Marks the change as {@link Kind#INTERRUPTING}. A run lets requests in flight finish before it
   * makes such a change. A repair does not make it while the model server answers.
   */
  public Change interrupting() {
    return new Change(summary, diff, Kind.INTERRUPTING, action);
  }

  public Change asProof() {
    return new Change(summary, diff, Kind.PROOF, action);
  }
}
