package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.StoredProblem;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;

/** A trial that strixup 0.1.0 started. Its children have the cluster's name as their id. */
@WorkflowInterface
public interface EarlierTrial extends Trial {
  String TYPE = "Trial";

  static String id(String cluster) {
    return cluster + ":trial";
  }

  static String cluster(String id) {
    return id.substring(0, id.indexOf(':'));
  }

  @WorkflowMethod(name = TYPE)
  TrialStatus run(String cluster);

  @SignalMethod(name = BringUp.CHILD_PARKED, description = "Used by the trial's own bring-ups")
  void childParked(List<StoredProblem> outstanding);
}
