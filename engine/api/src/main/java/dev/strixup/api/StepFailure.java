package dev.strixup.api;

/** Ends an inspection or an action with a problem that a retry cannot fix. */
public final class StepFailure extends RuntimeException {
  private final Problem problem;

  public StepFailure(Problem problem) {
    super(problem.problem());
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
