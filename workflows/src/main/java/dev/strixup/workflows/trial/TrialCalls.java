package dev.strixup.workflows.trial;

import dev.strixup.workflows.Status;
import dev.strixup.workflows.bench.BenchPlan;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;
import org.jspecify.annotations.Nullable;

/** The activities of a trial. None changes a node. */
@ActivityInterface
public interface TrialCalls {
  /** Seals the stage's plan for the trial's own child, and gives it to that. */
  @ActivityMethod(name = "trial-hand-over")
  void handOver(TrialSpec order, TrialSpec.Stage stage, String childRunId);

  /** Cancels whatever run has the cluster's name as its id. */
  @ActivityMethod(name = "trial-cancel-bring-up")
  void cancelBringUp();

  /** Where a child stood when it was cancelled. */
  @ActivityMethod(name = "trial-last-status")
  Status lastStatus(String childRunId);

  /** Whether the last good state's API answers. */
  @ActivityMethod(name = "trial-serving")
  boolean serving(TrialSpec order);

  /** A short benchmark of what the stage serves. Nothing for a cluster that serves no model. */
  @ActivityMethod(name = "trial-bench-plan")
  @Nullable BenchPlan benchPlan(TrialSpec order, TrialSpec.Stage stage);
}
