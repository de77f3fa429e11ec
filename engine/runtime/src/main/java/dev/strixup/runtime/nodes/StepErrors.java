package dev.strixup.runtime.nodes;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.ssh.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns whatever a step throws into a problem for the user. */
public final class StepErrors {
  private static final Logger LOG = LoggerFactory.getLogger(StepErrors.class);

  private StepErrors() {}

  public static Problem explain(Throwable thrown, String module) {
    Throwable cause = unwrap(thrown);
    if (cause instanceof StepFailure failure) {
      return failure.problem();
    }
    if (cause instanceof Refusal refusal) {
      return refusal.problem();
    }
    if (cause instanceof ConnectionLost lost) {
      return new Problem(
          String.valueOf(lost.getMessage()),
          "",
          "Check that the machine is on, that sshd runs, and that the address and port are right.");
    }
    LOG.error("The bundle {} failed", module, cause);
    return new Problem(
        "The bundle " + module + " has a fault",
        cause.toString(),
        "Install a fixed JAR with strixup bundles install. The stack trace is in the logs folder.");
  }

  /** A step that works on several nodes at once may pass on an exception inside another. */
  public static Throwable unwrap(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConnectionLost
          || cause instanceof Refusal
          || cause instanceof StepFailure) {
        return cause;
      }
    }
    return thrown;
  }
}
