package dev.strixup.workflows.watch;

import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;

/**
 * The activities of a check. Each decides for itself whether it is still needed, so a retry is
 * harmless.
 */
@ActivityInterface
public interface WatchCalls {
  /**
   * The result of a health check, and whether to send an alert, start a repair or send a heartbeat.
   */
  record Look(String summary, boolean tell, boolean mend, boolean beat) {}

  @ActivityMethod(name = "watch-look")
  Look look(String cluster);

  /** Provides the result when the health check itself has failed. */
  @ActivityMethod(name = "watch-give-up")
  Look giveUp(String cluster);

  @ActivityMethod(name = "watch-tell")
  void tell(String cluster);

  /** Tells an outside service that a check was made. */
  @ActivityMethod(name = "watch-beat")
  void beat(String cluster);

  @ActivityMethod(name = "watch-mend")
  void mend(String cluster);

  /** Deletes the histories of earlier checks. */
  @ActivityMethod(name = "watch-tidy")
  void tidy(String cluster);
}
