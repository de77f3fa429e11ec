package dev.strixup.runtime.runs;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Timeouts;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowServiceException;
import io.temporal.common.SearchAttributes;
import java.util.TreeMap;

/** Starts a cluster's workflows, with their labels. */
record Launcher(WorkflowClient client, String taskQueue, Cluster cluster, RunLabels labels) {

  /**
   * Starts a workflow under the first number, counting from the given one, whose id no open
   * workflow uses.
   *
   * @param id a format string that takes the number
   */
  RunLine start(String type, String id, int firstNumber, Object... input) {
    for (int number = firstNumber; ; number++) {
      String workflowId = cluster.name() + "/" + id.formatted(number);
      try {
        String runId = start(type, options(workflowId), input).getRunId();
        return RunLine.running(number, runId, workflowId, labels, System.currentTimeMillis());
      } catch (WorkflowExecutionAlreadyStarted taken) {
        // Another state folder uses the same Temporal service.
      }
    }
  }

  private WorkflowOptions options(String workflowId) {
    String details =
        "Nodes: `%s`\n\nModules: `%s`"
            .formatted(
                String.join("`, `", cluster.nodeNames()),
                String.join("`, `", cluster.allModules()));
    return WorkflowOptions.newBuilder()
        .setWorkflowId(workflowId)
        .setTaskQueue(taskQueue)
        .setWorkflowTaskTimeout(Timeouts.DECISION)
        .setMemo(new TreeMap<>(labels.byName()))
        .setStaticSummary(labels.summary(cluster.name()))
        .setStaticDetails(details)
        .build();
  }

  private WorkflowExecution start(String type, WorkflowOptions plain, Object... input) {
    WorkflowOptions searchable =
        WorkflowOptions.newBuilder(plain).setTypedSearchAttributes(attributes()).build();
    try {
      return client.newUntypedWorkflowStub(type, searchable).start(input);
    } catch (WorkflowServiceException refused) {
      if (io.grpc.Status.fromThrowable(refused).getCode() != io.grpc.Status.Code.INVALID_ARGUMENT) {
        throw refused;
      }
      // The user's own Temporal service may not have the labels registered as search attributes.
      return client.newUntypedWorkflowStub(type, plain).start(input);
    }
  }

  private SearchAttributes attributes() {
    SearchAttributes.Builder attributes = SearchAttributes.newBuilder();
    labels
        .byName()
        .forEach((name, text) -> attributes.set(Labels.attribute(name), Labels.shortened(text)));
    return attributes.build();
  }
}
