package dev.strixup.ssh;

import dev.strixup.api.Problem;

/** A node that is in reach and cannot be used, most often until a person acts. */
public final class Refusal extends RuntimeException {
  /** What is in the way. */
  public enum Kind {
    CONFIGURATION,
    UNKNOWN_HOST_KEY,
    CHANGED_HOST_KEY,
    KEY_REFUSED,
    KEY_LOCKED,
    /** The key is accepted, and the account may not log in or run commands. */
    ACCOUNT,
    NO_SHELL,
    /** The shell has not answered yet; the next login waits longer. */
    SHELL_SILENT,
    /** The node is booting, and lets no user in yet. */
    STARTING,
    /** sshd drops connections from here before any login. */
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
