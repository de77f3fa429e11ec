package dev.strixup.workflows;

import static java.util.stream.Collectors.joining;

import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tracks what each step is doing on each node, and builds the run's status. */
final class StatusTracker {
  private final RunState run;
  private final Map<String, Status.Cell> busy = new HashMap<>();

  StatusTracker(RunState run) {
    this.run = run;
  }

  void show(String step, String node, Status.Phase phase, String detail) {
    busy.put(
        RunState.key(step, node),
        new Status.Cell(step, node, phase, detail, Workflow.currentTimeMillis()));
  }

  void settle(String step, String node) {
    busy.remove(RunState.key(step, node));
  }

  void clear() {
    busy.clear();
  }

  Status status() {
    List<StoredFinding.Satisfied> satisfied = run.all(StoredFinding.Satisfied.class);
    return new Status(
        run.state,
        run.startedAt,
        run.since,
        run.plan.digest(),
        run.pass,
        run.changes,
        run.reboots,
        run.plan.steps().stream()
            .flatMap(step -> step.nodes().stream().map(node -> cell(step.id(), node)))
            .toList(),
        run.state == Status.State.RUNNING ? run.problems() : run.outstanding,
        satisfied.stream().flatMap(each -> each.warnings().stream()).toList(),
        notes(satisfied),
        satisfied.stream().flatMap(each -> each.tables().stream()).toList(),
        List.copyOf(run.journal));
  }

  private Status.Cell cell(String step, int node) {
    String name = run.plan.nodes().get(node);
    StoredFinding finding = run.finding(step, node).orElse(null);
    if (finding instanceof StoredFinding.NeedsReboot reboot) {
      return new Status.Cell(step, name, Status.Phase.NEEDS_REBOOT, reboot.reason(), 0);
    }
    if (finding instanceof StoredFinding.NeedsOperator stuck) {
      String problems =
          stuck.problems().stream().map(StoredProblem::problem).collect(joining("; "));
      return new Status.Cell(step, name, Status.Phase.BLOCKED, problems, 0);
    }
    Status.Phase phase = finding == null ? Status.Phase.PENDING : Status.Phase.SATISFIED;
    return busy.getOrDefault(RunState.key(step, name), new Status.Cell(step, name, phase, "", 0));
  }

  /** A line that several nodes report is kept once. */
  private List<Status.Note> notes(List<StoredFinding.Satisfied> satisfied) {
    Map<List<String>, List<String>> speakers = new LinkedHashMap<>();
    for (StoredFinding.Satisfied each : satisfied) {
      for (String text : each.notes()) {
        speakers
            .computeIfAbsent(List.of(each.facts().step(), text), line -> new ArrayList<>())
            .add(run.plan.nodes().get(each.facts().node()));
      }
    }
    return speakers.entrySet().stream()
        .map(line -> new Status.Note(line.getKey().get(0), line.getValue(), line.getKey().get(1)))
        .toList();
  }
}
