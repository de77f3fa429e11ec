package dev.strixup.runtime.worker;

import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.trust.Signatures;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.PendingActivityState;
import io.temporal.api.failure.v1.Failure;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.api.workflowservice.v1.ResetStickyTaskQueueRequest;
import io.temporal.api.workflowservice.v1.RespondActivityTaskFailedByIdRequest;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import io.temporal.client.WorkflowClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fails the activities that a dead worker was running, so that Temporal retries them immediately.
 */
record Reclaim(WorkflowClient client, Signatures signatures, String identity) {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaim.class);

  void run() {
    try {
      client
          .listExecutions(
              "TaskQueue = '" + signatures.taskQueue() + "' AND ExecutionStatus = 'Running'")
          .forEach(run -> free(run.getExecution()));
    } catch (RuntimeException e) {
      LOG.warn("Calls of the last worker are left to time out: {}", e.toString());
    }
  }

  private void free(WorkflowExecution run) {
    WorkflowServiceGrpc.WorkflowServiceBlockingStub service =
        client.getWorkflowServiceStubs().blockingStub();
    String namespace = client.getOptions().getNamespace();
    service.resetStickyTaskQueue(
        ResetStickyTaskQueueRequest.newBuilder().setNamespace(namespace).setExecution(run).build());
    for (PendingActivityInfo pending :
        Runs.stub(client, run).describe().getRawDescription().getPendingActivitiesList()) {
      if (pending.getState() != PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED
          && pending.getLastWorkerIdentity().equals(identity)) {
        Failure.Builder failure = Failure.newBuilder().setMessage("The worker was restarted");
        failure.getApplicationFailureInfoBuilder().setType("WorkerRestarted");
        service.respondActivityTaskFailedById(
            RespondActivityTaskFailedByIdRequest.newBuilder()
                .setNamespace(namespace)
                .setWorkflowId(run.getWorkflowId())
                .setRunId(run.getRunId())
                .setActivityId(pending.getActivityId())
                .setIdentity(identity)
                .setFailure(failure)
                .build());
      }
    }
  }
}
