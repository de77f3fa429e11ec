package dev.strixup.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.Json;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Figures;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.Verdict;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.history.v1.ActivityTaskCompletedEventAttributes;
import io.temporal.api.history.v1.ActivityTaskScheduledEventAttributes;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Past runs, read from Temporal's own record of them. */
public final class History {
  /**
   * One run. A long one is several executions, each continuing the last.
   *
   * @param endedAt 0 while it is open
   * @param executions their run ids, oldest first; the first names the run
   */
  public record Past(Status.State state, long startedAt, long endedAt, List<String> executions) {
    public String id() {
      return executions.get(0);
    }
  }

  /**
   * One call.
   *
   * @param what the change, or another verb
   * @param result how the step stood afterwards
   * @param bundle the name, version and checksum of the bundle that answered
   */
  public record Span(
      long startedAt,
      long millis,
      String node,
      String step,
      Call.Verb verb,
      String what,
      String result,
      String bundle,
      int attempts) {}

  /** A run's calls, with the totals and figures that they add up to. */
  public record Timeline(List<Span> spans, int changes, int reboots, List<Figures> tables) {}

  private final WorkflowClient client;
  private final String taskQueue;

  History(WorkflowClient client, String taskQueue) {
    this.client = client;
    this.taskQueue = taskQueue;
  }

  /** Oldest first. The list lags behind the runs, so the latest is taken as it was just seen. */
  public List<Past> runs(Run latest) {
    String cluster = latest.cluster();
    SortedMap<Instant, WorkflowExecutionMetadata> executions = new TreeMap<>();
    client
        .listExecutions("WorkflowId = '" + cluster + "' AND TaskQueue = '" + taskQueue + "'")
        .forEach(execution -> executions.put(execution.getStartTime(), execution));
    WorkflowExecutionMetadata now = client.newUntypedWorkflowStub(cluster).describe();
    executions.values().removeIf(listed -> listed.getExecution().equals(now.getExecution()));
    executions.put(now.getStartTime(), now);
    List<Past> runs = new ArrayList<>();
    List<WorkflowExecutionMetadata> chain = new ArrayList<>();
    for (WorkflowExecutionMetadata execution : executions.values()) {
      chain.add(execution);
      if (execution.getStatus()
          != WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW) {
        runs.add(past(chain, latest.status().state() == Status.State.PARKED));
        chain.clear();
      }
    }
    return runs;
  }

  private static Past past(List<WorkflowExecutionMetadata> chain, boolean parked) {
    WorkflowExecutionMetadata last = chain.get(chain.size() - 1);
    Instant end = last.getCloseTime();
    return new Past(
        switch (last.getStatus()) {
          case WORKFLOW_EXECUTION_STATUS_RUNNING ->
              parked ? Status.State.PARKED : Status.State.RUNNING;
          case WORKFLOW_EXECUTION_STATUS_COMPLETED -> Status.State.DONE;
          default -> Status.State.CANCELLED;
        },
        chain.get(0).getStartTime().toEpochMilli(),
        end == null ? 0 : end.toEpochMilli(),
        chain.stream().map(execution -> execution.getExecution().getRunId()).toList());
  }

  public Timeline timeline(String cluster, Past run) {
    List<Span> spans = new ArrayList<>();
    Map<String, List<Figures>> tables = new LinkedHashMap<>();
    int changes = 0;
    int reboots = 0;
    for (String execution : run.executions()) {
      Map<Long, HistoryEvent> events = new LinkedHashMap<>();
      client
          .streamHistory(cluster, execution)
          .forEach(event -> events.put(event.getEventId(), event));
      for (HistoryEvent end : events.values()) {
        if (end.hasActivityTaskCompletedEventAttributes()) {
          Outcome outcome =
              payload(end.getActivityTaskCompletedEventAttributes().getResult(), Outcome.class);
          Span span = span(end, outcome, events);
          spans.add(span);
          changes += (int) outcome.made().stream().filter(work -> !work.proof()).count();
          reboots +=
              span.verb() == Call.Verb.REBOOT && outcome.verdict() instanceof Verdict.Up ? 1 : 0;
          if (outcome.verdict() instanceof Verdict.Holds holds) {
            tables.put(span.step() + " " + span.node(), holds.tables());
          }
        }
      }
    }
    spans.sort(Comparator.comparingLong(Span::startedAt));
    return new Timeline(
        spans, changes, reboots, tables.values().stream().flatMap(List::stream).toList());
  }

  private static Span span(HistoryEvent end, Outcome outcome, Map<Long, HistoryEvent> events) {
    ActivityTaskCompletedEventAttributes completed = end.getActivityTaskCompletedEventAttributes();
    HistoryEvent begin = requireNonNull(events.get(completed.getScheduledEventId()));
    ActivityTaskScheduledEventAttributes scheduled =
        begin.getActivityTaskScheduledEventAttributes();
    Call call = payload(scheduled.getInput(), Call.class);
    return new Span(
        millis(begin),
        millis(end) - millis(begin),
        call.nodeName(),
        scheduled.getActivityType().getName(),
        call.verb(),
        call.summary().substring(call.nodeName().length() + 2),
        result(outcome.verdict()),
        outcome.bundle(),
        requireNonNull(events.get(completed.getStartedEventId()))
            .getActivityTaskStartedEventAttributes()
            .getAttempt());
  }

  private static String result(Verdict verdict) {
    if (verdict instanceof Verdict.Blocked blocked) {
      return "blocked: " + blocked.problems().get(0).problem();
    }
    return Map.of(
            Verdict.Holds.class, "satisfied",
            Verdict.Drifts.class, "drift",
            Verdict.Waits.class, "waiting",
            Verdict.WantsReboot.class, "needs a reboot")
        .getOrDefault(verdict.getClass(), "up");
  }

  private static <T> T payload(Payloads payloads, Class<T> type) {
    return Json.read(payloads.getPayloads(0).getData().toStringUtf8(), type);
  }

  private static long millis(HistoryEvent event) {
    com.google.protobuf.Timestamp time = event.getEventTime();
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos()).toEpochMilli();
  }
}
