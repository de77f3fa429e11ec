package dev.strixup.workflows.trial;

import dev.strixup.workflows.Status;
import dev.strixup.workflows.bench.BenchPlan;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;
import org.jspecify.annotations.Nullable;

/** The activities of an {@link EarlierTrial}. None changes a node. */
@ActivityInterface
public interface EarlierTrialCalls {
  /** Signs the stage's plan for the trial's own child, and submits it to that child. */
  @ActivityMethod(name = "trial-hand-over")
  void handOver(TrialSpec spec, TrialSpec.Stage stage, String childRunId);

  @ActivityMethod(name = "trial-cancel-bring-up")
  void cancelBringUp();

  /** Returns a child's status at the time that it was cancelled. */
  @ActivityMethod(name = "trial-last-status")
  Status lastStatus(String childRunId);

  @ActivityMethod(name = "trial-serving")
  boolean serving(TrialSpec spec);

  @ActivityMethod(name = "trial-bench-plan")
  @Nullable BenchPlan benchPlan(TrialSpec spec, TrialSpec.Stage stage);
}
