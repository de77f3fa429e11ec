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

  /** Whether it moves between proven states. */
  public boolean moves() {
    return this == UPGRADE || this == ROLLBACK;
  }

  /** Whether the cluster file alone says where it ends, so that it can follow any other run. */
  public boolean followsTheFile() {
    return this == APPLY || takesDown();
  }

  /** The command that follows such a run. */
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
