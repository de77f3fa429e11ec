package dev.strixup.workflows;

import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import java.time.Duration;

/** How every workflow's activities are timed. */
public final class Timeouts {
  /**
   * A call waits out a lost node itself, for as long as it takes. So it has no deadline to speak
   * of, and is tried again only when its worker has gone silent.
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

  /** How long a run stands still if its worker is killed while deciding what comes next. */
  public static final Duration DECISION = Duration.ofSeconds(4);

  private Timeouts() {}
}
