package dev.strixup.runtime.runs;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.ChangeCount;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.StoredChange;
import dev.strixup.workflows.StoredFinding;
import dev.strixup.workflows.StoredTable;
import dev.strixup.workflows.trial.RunCalls;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.history.v1.ActivityTaskCompletedEventAttributes;
import io.temporal.api.history.v1.ActivityTaskScheduledEventAttributes;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.history.v1.WorkflowExecutionSignaledEventAttributes;
import io.temporal.api.history.v1.WorkflowExecutionStartedEventAttributes;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DataConverterException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns the events of a run's executions into its timeline. */
final class TimelineBuilder {
  private final DataConverter converter;
  private final List<History.Span> spans = new ArrayList<>();
  private final Map<String, List<StoredTable>> tables = new LinkedHashMap<>();
  private final CriticalPath path = new CriticalPath();
  private final Map<String, List<StoredChange>> unproven = new LinkedHashMap<>();
  private int changes;
  private int reboots;

  TimelineBuilder(DataConverter converter) {
    this.converter = converter;
  }

  /** Reads all events of one execution. Pass the executions oldest first. */
  void read(List<HistoryEvent> events) {
    WorkflowExecutionStartedEventAttributes start =
        events.get(0).getWorkflowExecutionStartedEventAttributes();
    boolean bringUp = start.getWorkflowType().getName().equals(BringUp.TYPE);
    if (bringUp) {
      path.follow(payload(start.getInput(), RunState.class).steps());
    }
    for (HistoryEvent event : events) {
      if (bringUp) {
        submitted(event, converter, Plan.class).map(Plan::steps).ifPresent(path::follow);
      }
      if (event.hasActivityTaskCompletedEventAttributes()) {
        readCall(event, events, bringUp);
      }
    }
  }

  History.Timeline timeline() {
    return new History.Timeline(
        spans.stream().sorted(Comparator.comparingLong(History.Span::startedAt)).toList(),
        changes,
        reboots,
        tables.values().stream().flatMap(List::stream).toList(),
        path.millis());
  }

  /** Returns the plan or spec that this event submits, if any. */
  static <T> Optional<T> submitted(HistoryEvent event, DataConverter converter, Class<T> type) {
    WorkflowExecutionSignaledEventAttributes signal =
        event.getWorkflowExecutionSignaledEventAttributes();
    try {
      return Optional.of(signal.getInput())
          .filter(input -> signal.getSignalName().equals("submit"))
          .map(input -> converter.fromPayloads(0, Optional.of(input), type, type));
    } catch (DataConverterException ignoredByTheRunToo) {
      // Anyone can send a signal, with anything in it.
      return Optional.empty();
    }
  }

  private void readCall(HistoryEvent end, List<HistoryEvent> events, boolean bringUp) {
    ActivityTaskCompletedEventAttributes completed = end.getActivityTaskCompletedEventAttributes();
    HistoryEvent begin = events.get((int) completed.getScheduledEventId() - 1);
    HistoryEvent started = events.get((int) completed.getStartedEventId() - 1);
    int attempts = started.getActivityTaskStartedEventAttributes().getAttempt();
    ActivityTaskScheduledEventAttributes scheduled =
        begin.getActivityTaskScheduledEventAttributes();
    if (!bringUp) {
      if (scheduled.getActivityType().getName().equals(RunCalls.CHECK)) {
        RunCalls.Checked checked = payload(completed.getResult(), RunCalls.Checked.class);
        path.follow(checked.steps());
        add(checked.inspection(), "inspect", attempts);
      }
      return;
    }
    Call call = payload(scheduled.getInput(), Call.class);
    String what = call.summary().substring(call.nodeName().length() + 2);
    if (call.verb().sweeps()) {
      add(payload(completed.getResult(), InitialInspection.class), what, attempts);
    } else {
      InitialInspection.Inspected inspected =
          new InitialInspection.Inspected(
              scheduled.getActivityType().getName(),
              call.nodeName(),
              millis(begin),
              millis(end) - millis(begin),
              payload(completed.getResult(), Outcome.class));
      add(inspected, call.verb(), what, attempts);
    }
  }

  private void add(
      InitialInspection.Inspected inspected, Call.Verb verb, String what, int attempts) {
    Outcome outcome = inspected.outcome();
    History.Span span =
        new History.Span(
            inspected.startedAt(),
            inspected.millis(),
            outcome.nodeMillis(),
            inspected.node(),
            inspected.step(),
            verb,
            what,
            result(outcome.verdict()),
            outcome.bundle(),
            attempts);
    spans.add(span);
    path.add(span);
    changes += ChangeCount.proven(unproven, span.step(), span.node(), outcome);
    reboots += verb == Call.Verb.REBOOT && outcome.verdict() instanceof StoredFinding.Up ? 1 : 0;
    if (outcome.verdict() instanceof StoredFinding.Satisfied satisfied) {
      tables.put(span.step() + " " + span.node(), satisfied.tables());
    }
  }

  private void add(InitialInspection all, String what, int attempts) {
    path.beginPass();
    all.sights().forEach(inspected -> add(inspected, Call.Verb.INSPECT, what, attempts));
  }

  private static String result(StoredFinding finding) {
    if (finding instanceof StoredFinding.NeedsOperator stuck) {
      return "blocked: " + stuck.problems().get(0).problem();
    }
    return Map.of(
            StoredFinding.Satisfied.class, "satisfied",
            StoredFinding.Drift.class, "drift",
            StoredFinding.Waiting.class, "waiting",
            StoredFinding.NeedsReboot.class, "needs a reboot")
        .getOrDefault(finding.getClass(), "up");
  }

  private <T> T payload(Payloads payloads, Class<T> type) {
    return converter.fromPayloads(0, Optional.of(payloads), type, type);
  }

  private static long millis(HistoryEvent event) {
    com.google.protobuf.Timestamp time = event.getEventTime();
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos()).toEpochMilli();
  }
}
