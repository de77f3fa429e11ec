package dev.strixup.ssh;

import dev.strixup.api.Problem;

/** A node that cannot be used until a person acts, unlike one that is merely out of reach. */
public final class Refusal extends RuntimeException {
  /** What is in the way. */
  public enum Kind {
    CONFIGURATION,
    UNKNOWN_HOST_KEY,
    CHANGED_HOST_KEY,
    KEY_REFUSED,
    KEY_LOCKED,
    NO_SHELL,
    NO_SUDO,
    SUDO_PASSWORD
  }

  private final Kind kind;
  private final Problem problem;
  private final String subject;

  Refusal(Kind kind, Problem problem) {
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
