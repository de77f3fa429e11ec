package dev.strixup.workflows.watch;

import dev.strixup.workflows.Timeouts;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;

/** Tells before it mends, since mending may reboot the controller. */
public final class WatchWorkflow implements Watch {
  /** The next check is the retry. More tries than one are for a worker that has died. */
  private static final ActivityOptions OPTIONS =
      ActivityOptions.newBuilder(Timeouts.OPTIONS)
          .setStartToCloseTimeout(Duration.ofMinutes(30))
          .setRetryOptions(
              RetryOptions.newBuilder(Timeouts.OPTIONS.getRetryOptions())
                  .setMaximumAttempts(3)
                  .build())
          .build();

  private final WatchCalls calls = Workflow.newActivityStub(WatchCalls.class, OPTIONS);

  @Override
  public String run(String cluster) {
    try {
      WatchCalls.Look look = calls.look(cluster);
      if (look.tell()) {
        calls.tell(cluster);
      }
      if (look.mend()) {
        calls.mend(cluster);
      }
      return look.summary();
    } finally {
      calls.tidy(cluster);
    }
  }
}
