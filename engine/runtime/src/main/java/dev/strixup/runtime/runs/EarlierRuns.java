package dev.strixup.runtime.runs;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.trial.EarlierTrial;
import dev.strixup.workflows.trial.Trial;
import dev.strixup.workflows.trial.TrialSpec;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowExecutionMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the runs of strixup 0.1.0, whose workflow ids were {@code NAME} and {@code NAME:trial}. */
public record EarlierRuns(RunReader reader) {

  /** Returns the latest run. For a trial's child, returns the trial. */
  Optional<WorkflowExecutionDescription> latest(String cluster) {
    Optional<WorkflowExecutionDescription> run = reader.describe(cluster, "");
    return reader
        .describe(EarlierTrial.id(cluster), "")
        .filter(trial -> run.isEmpty() || beganBeforeEndOf(run.get(), trial))
        .or(() -> run);
  }

  Optional<Run> latestRun(String cluster) {
    return latest(cluster).map(run -> reader.read(cluster, run));
  }

  /** Returns the state that the last successful run reached, unless it took the cluster down. */
  Optional<Cluster> lastReached(String cluster) {
    return lines(cluster).stream()
        .filter(run -> run.state() == Status.State.DONE && run.kind() != RunKind.PRUNE)
        .reduce((first, second) -> second)
        .filter(run -> !run.kind().takesDown())
        .flatMap(run -> reader.manifest(run, TrialSpec.Stage.NEXT))
        .map(Manifest::cluster);
  }

  /** Returns the runs, oldest first and numbered in that order. */
  List<RunLine> lines(String cluster) {
    List<WorkflowExecutionMetadata> bringUps = executions(cluster);
    List<RunLine> lines = new ArrayList<>();
    for (WorkflowExecutionMetadata trial : executions(EarlierTrial.id(cluster))) {
      bringUps.removeIf(
          run ->
              !run.getStartTime().isBefore(trial.getStartTime()) && beganBeforeEndOf(run, trial));
      lines.add(line(trial, trial));
    }
    int first = 0;
    for (int last = 0; last < bringUps.size(); last++) {
      if (!RunReader.continued(bringUps.get(last))) {
        lines.add(line(bringUps.get(first), bringUps.get(last)));
        first = last + 1;
      }
    }
    lines.sort(Comparator.comparingLong(RunLine::startedAt));
    return IntStream.range(0, lines.size()).mapToObj(at -> lines.get(at).numbered(at + 1)).toList();
  }

  /** Temporal's list lags behind the runs, so the latest execution is read directly. */
  private List<WorkflowExecutionMetadata> executions(String workflowId) {
    Optional<WorkflowExecutionDescription> latest = reader.describe(workflowId, "");
    String query =
        "WorkflowId = '%s' AND TaskQueue = '%s'"
            .formatted(workflowId, reader.signatures().taskQueue());
    Map<String, WorkflowExecutionMetadata> executions = new HashMap<>();
    latest.stream()
        .flatMap(last -> Stream.concat(reader.client().listExecutions(query), Stream.of(last)))
        .forEachOrdered(run -> executions.put(run.getExecution().getRunId(), run));
    List<WorkflowExecutionMetadata> sorted = new ArrayList<>(executions.values());
    sorted.sort(Comparator.comparing(WorkflowExecutionMetadata::getStartTime));
    return sorted;
  }

  /**
   * In strixup 0.1.0 the command itself cancelled a parked teardown or prune, so such a run counts
   * as failed.
   */
  private RunLine line(WorkflowExecutionMetadata first, WorkflowExecutionMetadata last) {
    Instant end = last.getCloseTime();
    RunLabels labels = RunReader.labels(RunReader.memo(last, Labels.KIND).isEmpty() ? first : last);
    Optional<String> failure = reader.failure(last);
    String parkedOn = RunReader.memo(last, BringUp.PARKED_ON);
    boolean removes = labels.kind().takesDown() || labels.kind() == RunKind.PRUNE;
    WorkflowExecution began = first.getExecution();
    return RunLine.running(
            0, began.getRunId(), began.getWorkflowId(), labels, first.getStartTime().toEpochMilli())
        .at(
            switch (last.getStatus()) {
              case WORKFLOW_EXECUTION_STATUS_RUNNING -> Status.State.RUNNING;
              case WORKFLOW_EXECUTION_STATUS_COMPLETED -> Status.State.DONE;
              default -> Status.State.CANCELLED;
            },
            end == null ? 0 : end.toEpochMilli(),
            failure.isPresent() || (end != null && removes && !parkedOn.isEmpty()),
            RunReader.memo(last, Labels.OUTCOME).equals(Trial.RESTORED),
            failure.orElse(parkedOn));
  }

  private static boolean beganBeforeEndOf(
      WorkflowExecutionMetadata run, WorkflowExecutionMetadata trial) {
    return trial.getCloseTime() == null || !run.getStartTime().isAfter(trial.getCloseTime());
  }
}
