package dev.strixup.workflows.watch;

import dev.strixup.workflows.Timeouts;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.workflow.Workflow;
import java.time.Duration;

/**
 * Runs one check. It sends the alert before the repair, because a repair may reboot the controller.
 */
public final class WatchWorkflow implements Watch {
  /** The next check serves as the retry. The extra attempts are only for a worker that has died. */
  private static final ActivityOptions OPTIONS =
      ActivityOptions.newBuilder(Timeouts.OPTIONS)
          .setStartToCloseTimeout(Duration.ofMinutes(30))
          .setRetryOptions(
              RetryOptions.newBuilder(Timeouts.OPTIONS.getRetryOptions())
                  .setMaximumAttempts(3)
                  .build())
          .build();

  @Override
  public String run(String cluster) {
    try {
      WatchCalls.Look look = look(cluster);
      if (look.tell()) {
        calls("send the alert").tell(cluster);
      }
      if (look.beat()) {
        calls("send the heartbeat").beat(cluster);
      }
      if (look.mend()) {
        calls("start a repair").mend(cluster);
      }
      return look.summary();
    } finally {
      calls("delete old checks").tidy(cluster);
    }
  }

  private static WatchCalls.Look look(String cluster) {
    try {
      return calls("check the cluster").look(cluster);
    } catch (ActivityFailure failed) {
      if (failed.getCause() instanceof CanceledFailure
          || Workflow.getVersion("give-up", Workflow.DEFAULT_VERSION, 1) < 1) {
        throw failed;
      }
      return calls("record that the check failed").giveUp(cluster);
    }
  }

  private static WatchCalls calls(String summary) {
    return Workflow.newActivityStub(
        WatchCalls.class, ActivityOptions.newBuilder(OPTIONS).setSummary(summary).build());
  }
}
