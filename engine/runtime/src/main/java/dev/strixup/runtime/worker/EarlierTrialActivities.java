package dev.strixup.runtime.worker;

import dev.strixup.runtime.runs.Runs;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.trial.EarlierTrial;
import dev.strixup.workflows.trial.EarlierTrialCalls;
import dev.strixup.workflows.trial.TrialSpec;
import io.temporal.activity.Activity;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowStub;
import org.jspecify.annotations.Nullable;

/** The activities of a trial that strixup 0.1.0 left open. */
record EarlierTrialActivities(WorkflowClient client, Runs runs, RunActivities today)
    implements EarlierTrialCalls {

  @Override
  public void handOver(TrialSpec spec, TrialSpec.Stage stage, String childRunId) {
    Plan plan = today.plan(today.verified(spec, stage), cluster(), childRunId);
    WorkflowStub child =
        Runs.stub(
            client,
            WorkflowExecution.newBuilder().setWorkflowId(cluster()).setRunId(childRunId).build());
    WorkflowExecution parent = child.describe().getParentExecution();
    String trial = Activity.getExecutionContext().getInfo().getWorkflowRunId();
    CallVerifier.require(parent != null && parent.getRunId().equals(trial), "the child");
    Runs.unlessEnded(() -> child.signal("submit", plan));
  }

  @Override
  public void cancelBringUp() {
    Runs.unlessEnded(() -> client.newUntypedWorkflowStub(cluster()).cancel());
  }

  @Override
  public Status lastStatus(String childRunId) {
    return runs.find(cluster(), cluster(), childRunId).status();
  }

  @Override
  public boolean serving(TrialSpec spec) {
    return today.serving(spec);
  }

  @Override
  public @Nullable BenchPlan benchPlan(TrialSpec spec, TrialSpec.Stage stage) {
    return today.benchPlan(spec, stage);
  }

  private static String cluster() {
    return EarlierTrial.cluster(Activity.getExecutionContext().getInfo().getWorkflowId());
  }
}
