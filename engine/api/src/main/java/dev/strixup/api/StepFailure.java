package dev.strixup.api;

/** Ends an inspection or an action with a problem that trying again will not mend. */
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
