package dev.strixup.workflows.watch;

import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;

/** The activities of a check. Each decides anew whether it is due, so a repeat does no harm. */
@ActivityInterface
public interface WatchCalls {
  /** What a look has found, and what follows from it. */
  record Look(String summary, boolean tell, boolean mend, boolean beat) {}

  @ActivityMethod(name = "watch-look")
  Look look(String cluster);

  /** Takes the place of a look that has failed. */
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
