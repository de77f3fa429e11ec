package dev.strixup.runtime.fake;

import dev.strixup.runtime.daemon.TemporalService;
import dev.strixup.runtime.worker.WorkerProcess;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.BringUpWorkflow;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.trial.EarlierTrial;
import dev.strixup.workflows.trial.EarlierTrialWorkflow;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.HistoryEventFilterType;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.history.v1.History;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.history.v1.WorkflowExecutionStartedEventAttributes;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import io.temporal.api.workflowservice.v1.GetSystemInfoRequest;
import io.temporal.api.workflowservice.v1.GetSystemInfoResponse;
import io.temporal.api.workflowservice.v1.GetWorkflowExecutionHistoryRequest;
import io.temporal.api.workflowservice.v1.GetWorkflowExecutionHistoryResponse;
import io.temporal.api.workflowservice.v1.ListWorkflowExecutionsRequest;
import io.temporal.api.workflowservice.v1.ListWorkflowExecutionsResponse;
import io.temporal.api.workflowservice.v1.QueryWorkflowRequest;
import io.temporal.api.workflowservice.v1.QueryWorkflowResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceImplBase;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.common.WorkflowExecutionHistory;
import io.temporal.common.converter.EncodedValues;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.testing.WorkflowReplayer;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkflowImplementationOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.commons.lang3.function.Failable;

/**
 * A Temporal service that has the given recorded histories, and only answers questions. No test
 * server can be given a history. A query is answered by today's workflow, after a replay.
 */
public final class RecordedServer extends WorkflowServiceImplBase implements AutoCloseable {
  private final List<WorkflowExecutionHistory> histories = new ArrayList<>();
  private final InProcessService service = new InProcessService(this);
  private final WorkflowServiceStubs stubs =
      WorkflowServiceStubs.newServiceStubs(
          WorkflowServiceStubsOptions.newBuilder().setChannel(service.channel()).build());

  /** Oldest first. */
  public RecordedServer(String... names) throws IOException {
    for (String name : names) {
      histories.add(Recorded.history(name + ".json.gz"));
    }
  }

  public WorkflowClient client() {
    return WorkflowClient.newInstance(
        stubs,
        WorkflowClientOptions.newBuilder().setDataConverter(TemporalService.converter()).build());
  }

  /** The workflow as it stands after the last event. */
  public static <W> W replay(
      WorkflowExecutionHistory history, Class<W> type, Function<EncodedValues, W> workflow) {
    AtomicReference<W> replayed = new AtomicReference<>();
    try (TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance()) {
      Worker worker = temporal.newWorker("replay", WorkerProcess.options());
      worker.registerWorkflowImplementationFactory(
          type,
          input -> {
            replayed.set(workflow.apply(input));
            return replayed.get();
          },
          WorkflowImplementationOptions.getDefaultInstance());
      Failable.run(() -> WorkflowReplayer.replayWorkflowExecution(history, worker));
    }
    return replayed.get();
  }

  public static BringUp replayBringUp(WorkflowExecutionHistory history) {
    return replay(
        history, BringUp.class, input -> new BringUpWorkflow(input.get(0, RunState.class)));
  }

  @Override
  public void getSystemInfo(
      GetSystemInfoRequest request, StreamObserver<GetSystemInfoResponse> reply) {
    InProcessService.answer(reply, GetSystemInfoResponse.getDefaultInstance());
  }

  @Override
  public void describeWorkflowExecution(
      DescribeWorkflowExecutionRequest request,
      StreamObserver<DescribeWorkflowExecutionResponse> reply) {
    answer(
        request.getExecution(),
        reply,
        history ->
            DescribeWorkflowExecutionResponse.newBuilder()
                .setWorkflowExecutionInfo(info(history))
                .build());
  }

  @Override
  public void listWorkflowExecutions(
      ListWorkflowExecutionsRequest request, StreamObserver<ListWorkflowExecutionsResponse> reply) {
    List<WorkflowExecutionInfo> found =
        histories.stream()
            .map(RecordedServer::info)
            .filter(
                info ->
                    request.getQuery().contains("'" + info.getExecution().getWorkflowId() + "'"))
            .toList();
    InProcessService.answer(
        reply, ListWorkflowExecutionsResponse.newBuilder().addAllExecutions(found).build());
  }

  @Override
  public void getWorkflowExecutionHistory(
      GetWorkflowExecutionHistoryRequest request,
      StreamObserver<GetWorkflowExecutionHistoryResponse> reply) {
    boolean onlyEnd =
        request.getHistoryEventFilterType()
            == HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT;
    answer(
        request.getExecution(),
        reply,
        history ->
            GetWorkflowExecutionHistoryResponse.newBuilder()
                .setHistory(
                    onlyEnd
                        ? History.newBuilder().addEvents(history.getLastEvent()).build()
                        : history.getHistory())
                .build());
  }

  @Override
  public void queryWorkflow(
      QueryWorkflowRequest request, StreamObserver<QueryWorkflowResponse> reply) {
    answer(
        request.getExecution(),
        reply,
        history ->
            QueryWorkflowResponse.newBuilder()
                .setQueryResult(
                    TemporalService.converter()
                        .toPayloads(query(history, request.getQuery().getQueryType()))
                        .orElseThrow())
                .build());
  }

  private static Object query(WorkflowExecutionHistory history, String name) {
    if (info(history).getType().getName().equals(EarlierTrial.TYPE)) {
      return replay(history, EarlierTrial.class, input -> new EarlierTrialWorkflow()).status();
    }
    return name.equals("status")
        ? replayBringUp(history).status()
        : replayBringUp(history).manifest();
  }

  private <T> void answer(
      WorkflowExecution wanted,
      StreamObserver<T> reply,
      Function<WorkflowExecutionHistory, T> response) {
    histories.stream()
        .filter(
            history -> {
              WorkflowExecution own = info(history).getExecution();
              return own.equals(wanted) || own.toBuilder().clearRunId().build().equals(wanted);
            })
        .reduce((first, later) -> later)
        .ifPresentOrElse(
            history -> InProcessService.answer(reply, response.apply(history)),
            () -> reply.onError(Status.NOT_FOUND.asRuntimeException()));
  }

  private static WorkflowExecutionInfo info(WorkflowExecutionHistory history) {
    HistoryEvent first = history.getEvents().get(0);
    WorkflowExecutionStartedEventAttributes start =
        first.getWorkflowExecutionStartedEventAttributes();
    WorkflowExecutionInfo.Builder info =
        WorkflowExecutionInfo.newBuilder()
            .setType(start.getWorkflowType())
            .setTaskQueue(start.getTaskQueue().getName())
            .setFirstRunId(start.getFirstExecutionRunId())
            .setStartTime(first.getEventTime())
            .setMemo(start.getMemo())
            .setStatus(WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING);
    info.getExecutionBuilder()
        .setWorkflowId(start.getWorkflowId())
        .setRunId(start.getOriginalExecutionRunId());
    for (HistoryEvent event : history.getEvents()) {
      info.getMemoBuilder()
          .mergeFrom(event.getWorkflowPropertiesModifiedEventAttributes().getUpsertedMemo());
    }
    String end = history.getLastEvent().getEventType().name();
    if (end.matches("EVENT_TYPE_WORKFLOW_EXECUTION_(COMPLETED|FAILED|CANCELED|CONTINUED_AS_NEW)")) {
      info.setCloseTime(history.getLastEvent().getEventTime())
          .setStatus(
              WorkflowExecutionStatus.valueOf(
                  end.replace("EVENT_TYPE_WORKFLOW_EXECUTION", "WORKFLOW_EXECUTION_STATUS")));
    }
    return info.build();
  }

  @Override
  public void close() {
    stubs.shutdownNow();
    service.close();
  }
}
