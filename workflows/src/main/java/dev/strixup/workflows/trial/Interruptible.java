package dev.strixup.workflows.trial;

import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Workflow;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs activities, and cancels them when a condition becomes true. */
final class Interruptible {
  private Interruptible() {}

  /**
   * Returns empty if the work was cancelled. Otherwise returns its result, or throws its exception.
   */
  static <T> Optional<T> run(Supplier<T> work, BooleanSupplier calledOff) {
    CompletablePromise<T> result = Workflow.newPromise();
    CancellationScope scope =
        Workflow.newCancellationScope(() -> result.completeFrom(Async.function(work::get)));
    scope.run();
    Workflow.await(() -> result.isCompleted() || calledOff.getAsBoolean());
    scope.cancel();
    // This waits until the work has ended.
    RuntimeException unused = result.getFailure();
    return calledOff.getAsBoolean() ? Optional.empty() : Optional.of(result.get());
  }
}
