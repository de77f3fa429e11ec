package dev.strixup.runtime.runs;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.Status;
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
import io.temporal.common.converter.DataConverter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Interprets what Temporal reports about one execution. */
public record RunReader(WorkflowClient client, Signatures signatures) {
  private static final Pattern NUMBER = Pattern.compile(".*/(\\d+)-\\w+");

  static WorkflowExecution execution(String workflowId, String runId) {
    return WorkflowExecution.newBuilder().setWorkflowId(workflowId).setRunId(runId).build();
  }

  /** The id that the run had before it ever continued as new. */
  public static String firstRunId(WorkflowExecutionMetadata run) {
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

  static String memo(WorkflowExecutionMetadata run, String name) {
    return run.getMemo(name, String.class) instanceof String text ? text : "";
  }

  /** The first release wrote no memo, and had only one kind. */
  static RunLabels labels(WorkflowExecutionMetadata run) {
    String kind = memo(run, Labels.KIND);
    return new RunLabels(
        kind.isEmpty() ? RunKind.APPLY : RunKind.valueOf(kind.toUpperCase(Locale.ROOT)),
        memo(run, Labels.MODEL),
        memo(run, Labels.IMAGE),
        memo(run, Labels.CHANGED));
  }

  /** Whether the run was started with this key. This worker does not serve runs of other keys. */
  boolean isOurs(WorkflowExecutionMetadata run) {
    return signatures.taskQueue().equals(run.getTaskQueue());
  }

  /** Describes an execution, or the latest one if the run id is empty. */
  Optional<WorkflowExecutionDescription> describe(String workflowId, String runId) {
    try {
      return Optional.of(Runs.stub(client, execution(workflowId, runId)).describe());
    } catch (WorkflowNotFoundException none) {
      return Optional.empty();
    }
  }

  Optional<WorkflowExecutionDescription> find(RunLine line) {
    return line.workflowId().isEmpty() ? Optional.empty() : find(line.workflowId(), line.id());
  }

  /** The last execution of the run that began with this id. */
  Optional<WorkflowExecutionDescription> find(String workflowId, String firstRunId) {
    Optional<WorkflowExecutionDescription> run = describe(workflowId, firstRunId);
    while (run.filter(RunReader::continued).isPresent()) {
      String next =
          end(run.get()).getWorkflowExecutionContinuedAsNewEventAttributes().getNewExecutionRunId();
      run = describe(workflowId, next);
    }
    return run;
  }

  Run read(String cluster, WorkflowExecutionDescription run) {
    TrialStatus progress = progress(run);
    Optional<Run> child =
        Optional.of(progress)
            .filter(it -> !it.child().isEmpty())
            .flatMap(it -> find(it.childId(), it.child()))
            .map(found -> read(cluster, found));
    Status own = progress.own();
    Status status = child.map(it -> TrialStatus.joined(own, it.status())).orElse(own);
    boolean cut = !open(run) && status.state().open();
    if (cut) {
      status =
          status.ended(Status.State.CANCELLED, requireNonNull(run.getCloseTime()).toEpochMilli());
    }
    String workflowId = run.getExecution().getWorkflowId();
    Matcher number = NUMBER.matcher(workflowId);
    RunLine line =
        RunLine.running(
                number.matches() ? Integer.parseInt(number.group(1)) : 0,
                firstRunId(run),
                workflowId,
                labels(run),
                run.getStartTime().toEpochMilli())
            .with(progress.with(status));
    Optional<String> failure = cut ? failure(run) : Optional.empty();
    return new Run(
        cluster,
        failure.isEmpty()
            ? line
            : line.at(status.state(), status.since(), true, false, failure.get()),
        run.getExecution().getRunId(),
        progress.with(status),
        child.map(Run::awaited).orElseGet(() -> awaited(run)));
  }

  private TrialStatus progress(WorkflowExecutionDescription run) {
    return run.getWorkflowType().equals(BringUp.TYPE)
        ? ask(run, Status.class).map(TrialStatus::of).orElseGet(() -> unknown(run))
        : ask(run, TrialStatus.class).orElseGet(() -> unknown(run));
  }

  private static TrialStatus unknown(WorkflowExecutionDescription run) {
    return TrialStatus.of(Status.unknown(run.getStartTime().toEpochMilli()));
  }

  private <T> Optional<T> ask(WorkflowExecutionDescription run, Class<T> type) {
    WorkflowStub stub = Runs.stub(client, run.getExecution());
    if (run.getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_COMPLETED) {
      return Optional.of(stub.getResult(type));
    }
    return isOurs(run) ? Optional.of(stub.query("status", type)) : Optional.empty();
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

  /** The events of all executions of the run that began with this id. */
  Stream<List<HistoryEvent>> executions(String workflowId, String firstRunId) {
    List<List<HistoryEvent>> executions = new ArrayList<>();
    String id =
        !workflowId.isEmpty() && describe(workflowId, firstRunId).isPresent() ? firstRunId : "";
    while (!id.isEmpty()) {
      List<HistoryEvent> events = client.streamHistory(workflowId, id).toList();
      executions.add(events);
      id =
          events
              .get(events.size() - 1)
              .getWorkflowExecutionContinuedAsNewEventAttributes()
              .getNewExecutionRunId();
    }
    return executions.stream();
  }

  /**
   * Returns the last manifest that the owner gave to the run. Signatures are checked because anyone
   * can send a signal.
   */
  Optional<Manifest> manifest(RunLine run, TrialSpec.Stage stage) {
    String id = run.workflowId();
    Stream<String> given =
        id.contains("/") || id.contains(":")
            ? submitted(run, TrialSpec.class)
                .filter(
                    spec ->
                        Signatures.same(
                            signatures.spec(id, run.id(), spec), String.valueOf(spec.seal())))
                .map(spec -> spec.manifest(stage))
            : submitted(run, Plan.class)
                .filter(plan -> plan.manifest() != null && plan.seal() != null)
                .filter(
                    plan ->
                        Signatures.same(
                            signatures.plan(id, run.id(), Checksum.of(plan.manifest())),
                            plan.seal()))
                .map(Plan::manifest);
    return given.reduce((first, second) -> second).map(text -> Json.read(text, Manifest.class));
  }

  private <T> Stream<T> submitted(RunLine run, Class<T> type) {
    DataConverter converter = client.getOptions().getDataConverter();
    return executions(run.workflowId(), run.id())
        .flatMap(List::stream)
        .flatMap(event -> TimelineBuilder.submitted(event, converter, type).stream());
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
