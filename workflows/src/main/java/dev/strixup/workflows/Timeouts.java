package dev.strixup.workflows;

import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import java.time.Duration;

/** The timeouts and retry policy of every workflow's activities. */
public final class Timeouts {
  /**
   * A call itself waits for an unreachable node, for as long as necessary. It therefore has no
   * practical deadline, and is retried only when its worker stops sending heartbeats.
   */
  public static final ActivityOptions OPTIONS =
      ActivityOptions.newBuilder()
          .setStartToCloseTimeout(Duration.ofDays(3650))
          .setHeartbeatTimeout(Duration.ofSeconds(10))
          .setRetryOptions(
              RetryOptions.newBuilder()
                  .setInitialInterval(Duration.ofMillis(200))
                  .setMaximumInterval(Duration.ofSeconds(2))
                  .build())
          .build();

  /** How long a run stalls if its worker is killed during a workflow task. */
  public static final Duration DECISION = Duration.ofSeconds(4);

  private Timeouts() {}
}
