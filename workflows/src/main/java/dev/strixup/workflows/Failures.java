package dev.strixup.workflows;

import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.TemporalFailure;

/** Turns problems into Temporal's failures, and back. */
public final class Failures {
  private Failures() {}

  public static ApplicationFailure of(StoredProblem problem, String type) {
    return ApplicationFailure.newNonRetryableFailure(problem.headline(), type, problem);
  }

  public static StoredProblem problem(ActivityFailure failure) {
    if (failure.getCause() instanceof ApplicationFailure cause
        && cause.getDetails().getSize() > 0) {
      return cause.getDetails().get(StoredProblem.class);
    }
    return problem("", failure.getActivityType(), failure);
  }

  static StoredProblem problem(String node, String step, ActivityFailure failure) {
    return new StoredProblem(
        node,
        step,
        "The worker could not carry out the call",
        failure.getCause() instanceof TemporalFailure cause ? cause.getOriginalMessage() : "",
        "Run strixup apply again. The worker's log has the details.");
  }
}
