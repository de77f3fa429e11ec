package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Status;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** One run of one cluster. Its id reads like {@code attic/9-upgrade}. */
@WorkflowInterface
public interface ClusterRun extends Trial {
  String TYPE = "Run";

  /**
   * Starts without a spec, because the spec is signed for the run id, which is known only
   * afterwards.
   */
  @WorkflowMethod(name = TYPE)
  TrialStatus run();

  @SignalMethod(name = BringUp.STOPPED, description = "Used by the run's own bring-ups")
  void bringUpStopped(Status status);
}
