package dev.strixup.runtime.state;

import java.util.Locale;

/** What a run is for. */
public enum RunKind {
  APPLY,
  UPGRADE,
  ROLLBACK,
  RESTART,
  REBOOT,
  MEND,
  TUNE,
  PRUNE,
  DOWN,
  PURGE,
  /** A benchmark changes nothing, and is not in the list of runs. */
  BENCH;

  public boolean takesDown() {
    return this == DOWN || this == PURGE;
  }

  /** Whether such a run moves the cluster from one proven state to another. */
  public boolean moves() {
    return this == UPGRADE || this == ROLLBACK;
  }

  /**
   * Whether the outcome depends only on the cluster file, so that such a run can start after any
   * other.
   */
  public boolean followsTheFile() {
    return this == APPLY || takesDown();
  }

  /** Returns the command that attaches to such a run and shows its progress. */
  public String command() {
    return switch (this) {
      case PURGE -> "down --purge";
      case REBOOT -> "restart --reboot";
      case MEND -> "resume";
      default -> word();
    };
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
