package dev.strixup.runtime.runs;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredTable;
import dev.strixup.workflows.trial.Trial;
import dev.strixup.workflows.trial.TrialSpec;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Past runs, read from Temporal's own record of them. */
public final class History {
  /**
   * One run. A long one is several executions, each continuing the last; a trial has its
   * children's.
   *
   * @param failed whether it ended of a fault, rather than at a user's word
   * @param restored whether its change was given up, and the last good state brought back
   * @param why that fault, or what the run was last parked on; or empty
   * @param endedAt 0 while it is open
   * @param executions the run ids of its bring-ups, oldest first
   */
  public record Past(
      String id,
      RunLabels labels,
      boolean trial,
      Status.State state,
      boolean failed,
      boolean restored,
      String why,
      long startedAt,
      long endedAt,
      List<String> executions) {
    /** How it ended, in a word. */
    public String outcome() {
      return restored && state != Status.State.RUNNING ? Trial.RESTORED : stateWord();
    }

    /** The same, whether or not it went back. */
    public String stateWord() {
      return failed ? "failed" : state.name().toLowerCase(Locale.ROOT);
    }

    public RunKind kind() {
      return labels.kind();
    }
  }

  /**
   * One call.
   *
   * @param what the change, or another verb
   * @param result how the step stood afterwards
   * @param bundle the name, version and checksum of the bundle that answered
   * @param nodeMillis how much of it was the nodes' own time
   */
  public record Span(
      long startedAt,
      long millis,
      long nodeMillis,
      String node,
      String step,
      Call.Verb verb,
      String what,
      String result,
      String bundle,
      int attempts) {}

  /** A run's calls, with the totals and tables that they add up to. */
  public record Timeline(
      List<Span> spans,
      int changes,
      int reboots,
      List<StoredTable> tables,
      long criticalPathMillis) {}

  private final WorkflowClient client;
  private final RunReader reader;
  private final String taskQueue;

  History(WorkflowClient client, RunReader reader, String taskQueue) {
    this.reader = reader;
    this.client = client;
    this.taskQueue = taskQueue;
  }

  /** Oldest first. */
  public List<Past> runs(Run latest) {
    boolean parked = latest.status().state() == Status.State.PARKED;
    List<WorkflowExecutionMetadata> bringUps = executions(latest.cluster());
    List<Past> runs = new ArrayList<>();
    for (WorkflowExecutionMetadata trial : executions(Trial.id(latest.cluster()))) {
      List<WorkflowExecutionMetadata> children =
          bringUps.stream()
              .filter(run -> !run.getStartTime().isBefore(trial.getStartTime()))
              .filter(run -> RunReader.before(run, trial))
              .toList();
      bringUps.removeAll(children);
      runs.add(past(trial, trial, children, parked));
    }
    List<WorkflowExecutionMetadata> chain = new ArrayList<>();
    for (WorkflowExecutionMetadata execution : bringUps) {
      chain.add(execution);
      if (!RunReader.continued(execution)) {
        runs.add(past(chain.get(0), execution, chain, parked));
        chain.clear();
      }
    }
    runs.sort(Comparator.comparingLong(Past::startedAt));
    return runs;
  }

  /** The list lags behind the runs, so the latest is taken as it is now. */
  private List<WorkflowExecutionMetadata> executions(String workflowId) {
    Map<String, WorkflowExecutionMetadata> executions = new HashMap<>();
    Stream.concat(
            client.listExecutions(
                "WorkflowId = '" + workflowId + "' AND TaskQueue = '" + taskQueue + "'"),
            reader.describe(workflowId).stream())
        .forEachOrdered(run -> executions.put(run.getExecution().getRunId(), run));
    List<WorkflowExecutionMetadata> sorted = new ArrayList<>(executions.values());
    sorted.sort(Comparator.comparing(WorkflowExecutionMetadata::getStartTime));
    return sorted;
  }

  /** A command gives up a parked teardown by itself, so that one has failed. */
  private Past past(
      WorkflowExecutionMetadata first,
      WorkflowExecutionMetadata last,
      List<WorkflowExecutionMetadata> bringUps,
      boolean parked) {
    Instant end = last.getCloseTime();
    RunLabels labels = RunLabels.of(RunReader.memo(last, Labels.KIND).isEmpty() ? first : last);
    Optional<String> failure = reader.failure(last);
    Optional<String> parkedOn = RunReader.parkedOn(last);
    return new Past(
        first.getExecution().getRunId(),
        labels,
        RunReader.trial(first),
        switch (last.getStatus()) {
          case WORKFLOW_EXECUTION_STATUS_RUNNING ->
              parked ? Status.State.PARKED : Status.State.RUNNING;
          case WORKFLOW_EXECUTION_STATUS_COMPLETED -> Status.State.DONE;
          default -> Status.State.CANCELLED;
        },
        failure.isPresent() || (end != null && labels.kind().removes() && parkedOn.isPresent()),
        RunReader.memo(last, Labels.OUTCOME).equals(Trial.RESTORED),
        failure.or(() -> parkedOn).orElse(""),
        first.getStartTime().toEpochMilli(),
        end == null ? 0 : end.toEpochMilli(),
        bringUps.stream().map(execution -> execution.getExecution().getRunId()).toList());
  }

  /** What the run was last told to reach. */
  public Optional<Cluster> manifest(String cluster, Past run) {
    return run.trial()
        ? reader.ordered(cluster, run.id(), TrialSpec::next)
        : reader.manifest(cluster, run.id(), run.executions());
  }

  /** What the last run that ended well had reached, unless it took the cluster down. */
  public Optional<Cluster> lastReached(Run latest) {
    return runs(latest).stream()
        .filter(run -> run.state() == Status.State.DONE && run.kind() != RunKind.PRUNE)
        .reduce((first, second) -> second)
        .filter(run -> !run.kind().takesDown())
        .flatMap(run -> manifest(latest.cluster(), run));
  }

  public Timeline timeline(String cluster, Past run) {
    TimelineBuilder builder = new TimelineBuilder(client.getOptions().getDataConverter());
    run.executions().forEach(id -> builder.read(client.streamHistory(cluster, id).toList()));
    return builder.timeline();
  }
}
