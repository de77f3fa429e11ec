package dev.strixup.runtime.worker;

import static dev.strixup.runtime.fake.Recorded.assertNothingLost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.fake.Recorded;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.BringUpWorkflow;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.StreamObserver;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.history.v1.ActivityTaskScheduledEventAttributes;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.history.v1.WorkflowExecutionStartedEventAttributes;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import io.temporal.api.workflowservice.v1.GetSystemInfoRequest;
import io.temporal.api.workflowservice.v1.GetSystemInfoResponse;
import io.temporal.api.workflowservice.v1.GetWorkflowExecutionHistoryRequest;
import io.temporal.api.workflowservice.v1.GetWorkflowExecutionHistoryResponse;
import io.temporal.api.workflowservice.v1.QueryWorkflowRequest;
import io.temporal.api.workflowservice.v1.QueryWorkflowResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceImplBase;
import io.temporal.client.WorkflowClient;
import io.temporal.common.WorkflowExecutionHistory;
import io.temporal.common.converter.GlobalDataConverter;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.testing.WorkflowReplayer;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkflowImplementationOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs of the recorded state folder, as today's worker takes them up: it replays the history, and
 * checks each call against the folder's key. No test server can be given a history to go on from,
 * so resuming on a real one is left to {@code lab/tests/test_upgrade.py}.
 */
class RecordedRunTest {
  private final List<Runnable> cleanUps = new ArrayList<>();

  @AfterEach
  void cleanUp() {
    cleanUps.forEach(Runnable::run);
  }

  @Test
  void theParkedRunIsStillParkedForTheSameReason() throws Exception {
    Status status = replay(Recorded.history("7c1934b-parked.json.gz")).status();
    assertThat(status.state()).isEqualTo(Status.State.PARKED);
    assertThat(status.outstanding())
        .extracting(StoredProblem::node, StoredProblem::step)
        .containsExactly(tuple("node2", "motd.text"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"7c1934b-resumed.json.gz", "7c1934b-continued-2.json.gz"})
  void aRunEndsWithTheStatusThatTheReleaseGaveIt(String file) throws Exception {
    WorkflowExecutionHistory history = Recorded.history(file);
    Payloads result =
        history.getLastEvent().getWorkflowExecutionCompletedEventAttributes().getResult();
    assertNothingLost(json(result), Json.write(replay(history).status()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"7c1934b-resumed.json.gz", "7c1934b-continued-2.json.gz"})
  void everyCallThatTheReleaseSealedIsAllowed(String file, @TempDir Path folder) throws Exception {
    WorkflowExecutionHistory history = Recorded.history(file);
    WorkflowExecutionStartedEventAttributes start =
        history.getEvents().get(0).getWorkflowExecutionStartedEventAttributes();
    Signatures signatures = new Signatures(Recorded.home(folder).key());
    assertThat(signatures.taskQueue()).isEqualTo(start.getTaskQueue().getName());

    CallVerifier verifier =
        new CallVerifier(serverOf(start, replay(history).manifest()), signatures);
    WorkflowExecution run =
        WorkflowExecution.newBuilder()
            .setWorkflowId(start.getWorkflowId())
            .setRunId(start.getOriginalExecutionRunId())
            .build();
    List<ActivityTaskScheduledEventAttributes> calls =
        history.getEvents().stream()
            .filter(HistoryEvent::hasActivityTaskScheduledEventAttributes)
            .map(HistoryEvent::getActivityTaskScheduledEventAttributes)
            .toList();
    assertThat(calls)
        .isNotEmpty()
        .allSatisfy(
            scheduled -> {
              Call call = Json.read(json(scheduled.getInput()), Call.class);
              assertThat(
                      verifier
                          .check(run, scheduled.getActivityType().getName(), call)
                          .cluster()
                          .name())
                  .isEqualTo(start.getWorkflowId());
            });
  }

  /** The workflow as it stands after the last event. */
  private static BringUp replay(WorkflowExecutionHistory history) throws Exception {
    AtomicReference<BringUp> replayed = new AtomicReference<>();
    try (TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance()) {
      Worker worker = temporal.newWorker("replay", WorkerProcess.options());
      worker.registerWorkflowImplementationFactory(
          BringUp.class,
          input -> {
            replayed.set(new BringUpWorkflow(input.get(0, RunState.class)));
            return replayed.get();
          },
          WorkflowImplementationOptions.getDefaultInstance());
      WorkflowReplayer.replayWorkflowExecution(history, worker);
    }
    return replayed.get();
  }

  /** A server in this process that knows the run's first id and its manifest. */
  private WorkflowClient serverOf(WorkflowExecutionStartedEventAttributes start, String manifest)
      throws IOException {
    WorkflowServiceImplBase service =
        new WorkflowServiceImplBase() {
          @Override
          public void getSystemInfo(
              GetSystemInfoRequest request, StreamObserver<GetSystemInfoResponse> reply) {
            reply.onNext(GetSystemInfoResponse.getDefaultInstance());
            reply.onCompleted();
          }

          @Override
          public void describeWorkflowExecution(
              DescribeWorkflowExecutionRequest request,
              StreamObserver<DescribeWorkflowExecutionResponse> reply) {
            WorkflowExecutionInfo.Builder info =
                WorkflowExecutionInfo.newBuilder()
                    .setExecution(request.getExecution())
                    .setFirstRunId(start.getFirstExecutionRunId());
            reply.onNext(
                DescribeWorkflowExecutionResponse.newBuilder()
                    .setWorkflowExecutionInfo(info)
                    .build());
            reply.onCompleted();
          }

          @Override
          public void getWorkflowExecutionHistory(
              GetWorkflowExecutionHistoryRequest request,
              StreamObserver<GetWorkflowExecutionHistoryResponse> reply) {
            GetWorkflowExecutionHistoryResponse.Builder response =
                GetWorkflowExecutionHistoryResponse.newBuilder();
            response
                .getHistoryBuilder()
                .addEventsBuilder()
                .setWorkflowExecutionStartedEventAttributes(start);
            reply.onNext(response.build());
            reply.onCompleted();
          }

          @Override
          public void queryWorkflow(
              QueryWorkflowRequest request, StreamObserver<QueryWorkflowResponse> reply) {
            Payloads result = GlobalDataConverter.get().toPayloads(manifest).orElseThrow();
            reply.onNext(QueryWorkflowResponse.newBuilder().setQueryResult(result).build());
            reply.onCompleted();
          }
        };
    String name = InProcessServerBuilder.generateName();
    Server server = InProcessServerBuilder.forName(name).addService(service).build().start();
    ManagedChannel channel = InProcessChannelBuilder.forName(name).build();
    WorkflowServiceStubs stubs =
        WorkflowServiceStubs.newServiceStubs(
            WorkflowServiceStubsOptions.newBuilder().setChannel(channel).build());
    cleanUps.addAll(List.of(stubs::shutdownNow, channel::shutdownNow, server::shutdownNow));
    return WorkflowClient.newInstance(stubs);
  }

  private static String json(Payloads payloads) {
    return payloads.getPayloads(0).getData().toStringUtf8();
  }
}
