package dev.strixup.workflows;

import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.Map;

/**
 * Brings the nodes to one state, as the child of a run. In strixup 0.1.0 a bring-up could also be a
 * run by itself, with the cluster's name as its id. The signals that submit a plan exist for those
 * runs.
 */
@WorkflowInterface
public interface BringUp {
  String TYPE = "BringUp";

  /** The memo that says what a run is parked on, for lists of runs. */
  String PARKED_ON = "parkedOn";

  /** The signal with which a child that fails or is cancelled sends its status to its parent. */
  String STOPPED = "bring-up stopped";

  /** The signal with which a child of strixup 0.1.0 tells its parent what it has parked on. */
  String CHILD_PARKED = "childParked";

  @WorkflowMethod(name = TYPE)
  Status run(RunState run);

  /** Submits the first plan or an edited one. Any plan resumes a parked run. */
  @SignalMethod(description = "Used by strixup apply to hand over a plan")
  void submit(Plan plan);

  @SignalMethod(description = "Inspect everything again and continue")
  void resume();

  @SignalMethod(description = "Used by strixup apply to describe an edited plan")
  void label(Map<String, String> labels);

  @QueryMethod(description = "The status of the run")
  Status status();

  @QueryMethod(description = "The nodes and settings of the current plan")
  String manifest();
}
