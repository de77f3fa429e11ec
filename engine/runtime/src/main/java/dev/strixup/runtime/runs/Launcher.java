package dev.strixup.runtime.runs;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Timeouts;
import io.grpc.Status;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowServiceException;
import io.temporal.common.SearchAttributes;
import java.util.TreeMap;

/** Starts a cluster's bring-up or trial, with its labels. */
record Launcher(WorkflowClient client, Signatures signatures, Cluster cluster, RunLabels labels) {
  /** Tells whether it has started one; otherwise one is under way. */
  boolean start(String type, String id, Object input) {
    String details =
        "Nodes: `%s`\n\nModules: `%s`"
            .formatted(
                String.join("`, `", cluster.nodeNames()),
                String.join("`, `", cluster.sections().keySet()));
    WorkflowOptions.Builder options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(id)
            .setTaskQueue(signatures.taskQueue())
            .setWorkflowTaskTimeout(Timeouts.DECISION)
            .setMemo(new TreeMap<>(labels.byName()))
            .setStaticSummary(labels.summary(cluster.name()))
            .setStaticDetails(details);
    WorkflowOptions plain = options.build();
    try {
      return start(type, options.setTypedSearchAttributes(attributes()).build(), input);
    } catch (WorkflowServiceException refused) {
      if (Status.fromThrowable(refused).getCode() != Status.Code.INVALID_ARGUMENT) {
        throw refused;
      }
      // A service of the user's own need not know the labels as search attributes.
      return start(type, plain, input);
    }
  }

  private boolean start(String type, WorkflowOptions options, Object input) {
    try {
      client.newUntypedWorkflowStub(type, options).start(input);
      return true;
    } catch (WorkflowExecutionAlreadyStarted underWay) {
      return false;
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
