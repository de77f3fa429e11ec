package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Failures;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.ChildWorkflowStub;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Runs a trial's bring-ups, one at a time. */
record Children(String cluster, TrialState trial, TrialCalls calls) {
  private static final Duration INTRUDER_PAUSE = Duration.ofSeconds(1);

  private record Child(String runId, Promise<Status> result) {}

  /**
   * A child that parks would never end, so it is cancelled.
   *
   * @return what kept it from its end; nothing if it got there, or if it was called off
   */
  List<StoredProblem> bringUp(TrialSpec.Stage stage, BooleanSupplier calledOff) {
    TrialSpec order = trial.order();
    trial.log(stage.words());
    Child child = start(stage);
    trial.child = child.runId;
    List<StoredProblem> problems = new ArrayList<>();
    try {
      calls.handOver(order, stage, child.runId);
      Workflow.await(
          () ->
              child.result.isCompleted()
                  || !trial.childParkedOn.isEmpty()
                  || calledOff.getAsBoolean());
    } catch (ActivityFailure refused) {
      problems.add(Failures.problem(refused));
    }
    problems.addAll(trial.childParkedOn);
    if (!child.result.isCompleted()) {
      calls.cancelBringUp();
    }
    if (child.result.getFailure() == null) {
      trial.absorb(child.result.get());
      return List.of();
    }
    trial.absorb(calls.lastStatus(child.runId));
    if (problems.isEmpty() && !calledOff.getAsBoolean()) {
      problems.add(
          new StoredProblem("", TrialState.STEP, "The bring-up was ended from outside", "", ""));
    }
    return problems;
  }

  /** A run that began in the same moment as the trial has the id, and must give way. */
  private Child start(TrialSpec.Stage stage) {
    ChildWorkflowOptions options =
        ChildWorkflowOptions.newBuilder()
            .setWorkflowId(cluster)
            .setWorkflowTaskTimeout(Timeouts.DECISION)
            .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
            .setStaticSummary(stage.words())
            .build();
    while (true) {
      trial.childParkedOn = List.of();
      ChildWorkflowStub stub = Workflow.newUntypedChildWorkflowStub(BringUp.TYPE, options);
      Promise<Status> result = stub.executeAsync(Status.class, new RunState());
      try {
        return new Child(stub.getExecution().get().getRunId(), result);
      } catch (ChildWorkflowFailure idTaken) {
        calls.cancelBringUp();
        Workflow.sleep(INTRUDER_PAUSE);
      }
    }
  }
}
