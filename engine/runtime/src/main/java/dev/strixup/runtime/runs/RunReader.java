package dev.strixup.runtime.runs;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.trial.Trial;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.trial.TrialStatus;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.HistoryEventFilterType;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.GetWorkflowExecutionHistoryRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowExecutionMetadata;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowStub;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Makes sense of what Temporal says of one execution. */
record RunReader(WorkflowClient client, Signatures signatures) {
  static String firstRunId(WorkflowExecutionMetadata run) {
    WorkflowExecutionInfo info = run.getWorkflowExecutionInfo();
    return info.getFirstRunId().isEmpty() ? info.getExecution().getRunId() : info.getFirstRunId();
  }

  static boolean open(WorkflowExecutionMetadata run) {
    return run.getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING
        || continued(run);
  }

  static boolean continued(WorkflowExecutionMetadata run) {
    return run.getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW;
  }

  static List<Awaited> awaited(WorkflowExecutionDescription run) {
    return run.getRawDescription().getPendingActivitiesList().stream()
        .filter(pending -> open(run) && pending.getHeartbeatDetails().getPayloadsCount() > 0)
        .map(pending -> pending.getHeartbeatDetails().getPayloads(0).getData().toStringUtf8())
        .map(details -> Json.read(details, Awaited.class))
        .filter(wait -> !wait.what().isEmpty())
        .sorted(Comparator.comparing(Awaited::step).thenComparing(Awaited::node))
        .toList();
  }

  static boolean trial(WorkflowExecutionMetadata run) {
    return run.getWorkflowType().equals(Trial.TYPE);
  }

  /** Whether the run began before the trial had ended, and so is no later run of the cluster. */
  static boolean before(WorkflowExecutionMetadata run, WorkflowExecutionMetadata trial) {
    return trial.getCloseTime() == null || !run.getStartTime().isAfter(trial.getCloseTime());
  }

  static String memo(WorkflowExecutionMetadata run, String name) {
    return run.getMemo(name, String.class) instanceof String text ? text : "";
  }

  /** The latest execution with this workflow id. */
  Optional<WorkflowExecutionDescription> describe(String workflowId) {
    return describe(WorkflowExecution.newBuilder().setWorkflowId(workflowId).build());
  }

  private Optional<WorkflowExecutionDescription> describe(WorkflowExecution execution) {
    try {
      return Optional.of(Runs.stub(client, execution).describe());
    } catch (WorkflowNotFoundException none) {
      return Optional.empty();
    }
  }

  /** The cluster's latest run. A trial stands for its children. */
  Optional<WorkflowExecutionDescription> latest(String cluster) {
    Optional<WorkflowExecutionDescription> run = describe(cluster);
    return describe(Trial.id(cluster))
        .filter(trial -> run.isEmpty() || before(run.get(), trial))
        .or(() -> run);
  }

  /** The last execution of the run that began with this id. */
  Optional<WorkflowExecutionDescription> find(String workflowId, String firstRunId) {
    Optional<WorkflowExecutionDescription> run =
        describe(
            WorkflowExecution.newBuilder().setWorkflowId(workflowId).setRunId(firstRunId).build());
    while (run.filter(RunReader::continued).isPresent()) {
      run = describe(next(run.get()));
    }
    return run;
  }

  Run read(WorkflowExecutionDescription run) {
    return trial(run) ? readTrial(run) : readBringUp(run);
  }

  private Run readTrial(WorkflowExecutionDescription run) {
    WorkflowExecution execution = run.getExecution();
    String cluster = Trial.cluster(execution.getWorkflowId());
    WorkflowStub stub = Runs.stub(client, execution);
    TrialStatus trial =
        signatures.taskQueue().equals(run.getTaskQueue())
            ? stub.query("status", TrialStatus.class)
            : new TrialStatus(
                Status.unknown(run.getStartTime().toEpochMilli()),
                "",
                List.of(),
                false,
                false,
                false);
    Optional<Run> child =
        Optional.of(trial.child())
            .filter(id -> !id.isEmpty())
            .flatMap(id -> find(cluster, id))
            .map(this::read);
    Status status =
        child.map(it -> TrialStatus.joined(trial.own(), it.status())).orElse(trial.own());
    boolean cut = !open(run) && status.state() != Status.State.DONE;
    return new Run(
        cluster,
        execution.getRunId(),
        execution.getRunId(),
        RunKind.of(run),
        cut ? status.cancelled(requireNonNull(run.getCloseTime()).toEpochMilli()) : status,
        child.map(Run::awaited).orElseGet(() -> awaited(run)),
        cut ? failure(run) : Optional.empty(),
        Optional.of(trial));
  }

  private Run readBringUp(WorkflowExecutionDescription run) {
    WorkflowExecution execution = run.getExecution();
    return new Run(
        execution.getWorkflowId(),
        firstRunId(run),
        execution.getRunId(),
        RunKind.of(run),
        status(run),
        awaited(run),
        failure(run));
  }

  private Status status(WorkflowExecutionDescription run) {
    WorkflowStub stub = Runs.stub(client, run.getExecution());
    if (run.getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_COMPLETED) {
      return stub.getResult(Status.class);
    }
    // No worker of ours answers for a run that had another key.
    Status status =
        signatures.taskQueue().equals(run.getTaskQueue())
            ? stub.query("status", Status.class)
            : Status.unknown(run.getStartTime().toEpochMilli());
    return open(run) ? status : status.cancelled(requireNonNull(run.getCloseTime()).toEpochMilli());
  }

  Optional<String> failure(WorkflowExecutionMetadata run) {
    return switch (run.getStatus()) {
      case WORKFLOW_EXECUTION_STATUS_FAILED ->
          Optional.of(
              end(run).getWorkflowExecutionFailedEventAttributes().getFailure().getMessage());
      case WORKFLOW_EXECUTION_STATUS_TIMED_OUT -> Optional.of("It timed out");
      default -> Optional.empty();
    };
  }

  static Optional<String> parkedOn(WorkflowExecutionMetadata run) {
    return Optional.of(memo(run, BringUp.PARKED_ON)).filter(problem -> !problem.isEmpty());
  }

  /** The execution that took over from one which continued as new. */
  WorkflowExecution next(WorkflowExecutionMetadata run) {
    String id = end(run).getWorkflowExecutionContinuedAsNewEventAttributes().getNewExecutionRunId();
    return run.getExecution().toBuilder().setRunId(id).build();
  }

  /** The last manifest that the owner gave to the run. Anyone can send a signal. */
  Optional<Cluster> manifest(String cluster, String firstRunId, List<String> executions) {
    return executions.stream()
        .distinct()
        .flatMap(execution -> client.streamHistory(cluster, execution))
        .flatMap(
            event ->
                TimelineBuilder.submitted(event, client.getOptions().getDataConverter(), Plan.class)
                    .stream())
        .filter(plan -> plan.manifest() != null && plan.seal() != null)
        .filter(
            plan ->
                Signatures.same(
                    signatures.plan(cluster, firstRunId, Checksum.of(plan.manifest())),
                    plan.seal()))
        .reduce((first, second) -> second)
        .map(Plan::manifest)
        .map(manifest -> Json.read(manifest, Cluster.class));
  }

  /** A state of the last order that the owner gave to the trial. */
  Optional<Cluster> ordered(String cluster, String runId, Function<TrialSpec, String> state) {
    String id = Trial.id(cluster);
    return client
        .streamHistory(id, runId)
        .flatMap(
            event ->
                TimelineBuilder.submitted(
                    event, client.getOptions().getDataConverter(), TrialSpec.class)
                    .stream())
        .filter(
            order ->
                Signatures.same(signatures.order(id, runId, order), String.valueOf(order.seal())))
        .reduce((first, second) -> second)
        .map(order -> Json.read(state.apply(order), Cluster.class));
  }

  private HistoryEvent end(WorkflowExecutionMetadata run) {
    return client
        .getWorkflowServiceStubs()
        .blockingStub()
        .getWorkflowExecutionHistory(
            GetWorkflowExecutionHistoryRequest.newBuilder()
                .setNamespace(client.getOptions().getNamespace())
                .setExecution(run.getExecution())
                .setHistoryEventFilterType(
                    HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT)
                .build())
        .getHistory()
        .getEvents(0);
  }
}
