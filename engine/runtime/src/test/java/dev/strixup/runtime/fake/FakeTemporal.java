package dev.strixup.runtime.fake;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.TemporalService;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.worker.CallActivity;
import dev.strixup.runtime.worker.WorkerProcess;
import dev.strixup.workflows.Labels;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.api.workflow.v1.NewWorkflowExecutionInfo;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.common.converter.RawValue;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.testing.TestEnvironmentOptions;
import io.temporal.testing.TestWorkflowEnvironment;

/** One state folder's engine: the real workflows and worker, on Temporal's test server. */
public final class FakeTemporal implements AutoCloseable {
  private final FakeSchedules schedules = new FakeSchedules();
  private final TestWorkflowEnvironment temporal =
      TestWorkflowEnvironment.newInstance(
          TestEnvironmentOptions.newBuilder()
              .setUseTimeskipping(false)
              .setWorkflowClientOptions(
                  WorkflowClientOptions.newBuilder()
                      .setDataConverter(TemporalService.converter())
                      .build())
              .setWorkflowServiceStubsOptions(
                  WorkflowServiceStubsOptions.newBuilder()
                      .addGrpcClientInterceptor(schedules)
                      .build())
              .build());
  private final CallActivity calls;
  private final Runs runs;

  public FakeTemporal(Home home, Bundles bundles) {
    calls = new CallActivity(home, bundles, client());
    runs = new Runs(client(), home);
    WorkerProcess.register(temporal.getWorkerFactory(), home, calls);
    for (String label : Labels.ALL) {
      temporal.registerSearchAttribute(
          Labels.attribute(label).getName(), IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD);
    }
    temporal.start();
  }

  public WorkflowClient client() {
    return temporal.getWorkflowClient();
  }

  public CallActivity calls() {
    return calls;
  }

  public Runs runs() {
    return runs;
  }

  /** Runs what the only schedule would start, and gives its result. */
  public String runSchedule() {
    NewWorkflowExecutionInfo action = schedules.only().getAction().getStartWorkflow();
    WorkflowStub check =
        client()
            .newUntypedWorkflowStub(
                action.getWorkflowType().getName(),
                WorkflowOptions.newBuilder()
                    .setWorkflowId(action.getWorkflowId())
                    .setTaskQueue(action.getTaskQueue().getName())
                    .build());
    check.start(new RawValue(action.getInput().getPayloads(0)));
    return check.getResult(String.class);
  }

  @Override
  public void close() {
    temporal.close();
    calls.close();
    schedules.close();
  }
}
