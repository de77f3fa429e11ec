package dev.strixup.ssh;

import dev.strixup.api.Problem;

/** Thrown when a node is reachable but cannot be used, usually until a person acts. */
public final class Refusal extends RuntimeException {
  /** The reason for a refusal. */
  public enum Kind {
    CONFIGURATION,
    UNKNOWN_HOST_KEY,
    CHANGED_HOST_KEY,
    KEY_REFUSED,
    KEY_LOCKED,
    /** The key is accepted, but the account may not log in or run commands. */
    ACCOUNT,
    NO_SHELL,
    /** The shell has not answered yet; the next login waits longer. */
    SHELL_SILENT,
    /** The node is booting, and does not allow logins yet. */
    STARTING,
    /** sshd drops connections from the controller before any login. */
    TURNED_AWAY,
    NO_SUDO,
    SUDO_PASSWORD
  }

  private final Kind kind;
  private final Problem problem;
  private final String subject;

  public Refusal(Kind kind, Problem problem) {
    this(kind, problem, "");
  }

  Refusal(Kind kind, Problem problem, String subject) {
    super(problem.problem());
    this.kind = kind;
    this.problem = problem;
    this.subject = subject;
  }

  public Kind kind() {
    return kind;
  }

  public Problem problem() {
    return problem;
  }

  /** The unknown host key, as type and base 64, or the path of the locked key. */
  public String subject() {
    return subject;
  }
}
