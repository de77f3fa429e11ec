package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.StoredProblem;
import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;
import java.util.Map;

/** Brings up a new state and proves it, or else brings the last good one back. */
@WorkflowInterface
public interface Trial {
  String TYPE = "Trial";

  /** The {@code outcome} label of a trial that failed, and has brought the state before back. */
  String RESTORED = "restored";

  /** A cluster has one at a time. Its children have the cluster's name as their id. */
  static String id(String cluster) {
    return cluster + ":trial";
  }

  static String cluster(String id) {
    return id.substring(0, id.indexOf(':'));
  }

  /** Starts without an order, which is sealed for this very run. A cancelled trial goes back. */
  @WorkflowMethod(name = TYPE)
  TrialStatus run(String cluster);

  @SignalMethod(description = "Used by strixup to hand over an order, or an edited one")
  void submit(TrialSpec order);

  @SignalMethod(description = "Used by strixup apply to describe an edited order")
  void label(Map<String, String> labels);

  @SignalMethod(description = "Try again")
  void resume();

  @SignalMethod(description = "When cancelled, end without going back")
  void leave();

  @SignalMethod(name = BringUp.CHILD_PARKED, description = "Used by the trial's own bring-ups")
  void childParked(List<StoredProblem> outstanding);

  @QueryMethod(description = "Where the trial stands")
  TrialStatus status();
}
