package dev.strixup.workflows;

import static java.util.stream.Collectors.joining;

import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Knows what each step is doing on each node, and puts the run's status together. */
final class Board {
  private final Ledger ledger;
  private final Map<String, Status.Cell> busy = new HashMap<>();

  Board(Ledger ledger) {
    this.ledger = ledger;
  }

  void show(String step, String node, Status.Phase phase, String detail) {
    busy.put(
        Ledger.key(step, node),
        new Status.Cell(step, node, phase, detail, Workflow.currentTimeMillis()));
  }

  void settle(String step, String node) {
    busy.remove(Ledger.key(step, node));
  }

  void clear() {
    busy.clear();
  }

  Status status() {
    List<Verdict.Holds> satisfied = ledger.all(Verdict.Holds.class);
    return new Status(
        ledger.state,
        ledger.startedAt,
        ledger.since,
        ledger.plan.digest(),
        ledger.pass,
        ledger.changes,
        ledger.reboots,
        ledger.plan.steps().stream()
            .flatMap(step -> step.nodes().stream().map(node -> cell(step.id(), node)))
            .toList(),
        ledger.outstanding,
        satisfied.stream().flatMap(holds -> holds.warnings().stream()).toList(),
        notes(satisfied),
        satisfied.stream().flatMap(holds -> holds.tables().stream()).toList(),
        List.copyOf(ledger.journal));
  }

  private Status.Cell cell(String step, int node) {
    String name = ledger.plan.nodes().get(node);
    Verdict verdict = ledger.verdict(step, node).orElse(null);
    if (verdict instanceof Verdict.WantsReboot reboot) {
      return new Status.Cell(step, name, Status.Phase.NEEDS_REBOOT, reboot.reason(), 0);
    }
    if (verdict instanceof Verdict.Blocked blocked) {
      String problems = blocked.problems().stream().map(Remark::problem).collect(joining("; "));
      return new Status.Cell(step, name, Status.Phase.BLOCKED, problems, 0);
    }
    Status.Phase phase = verdict == null ? Status.Phase.PENDING : Status.Phase.SATISFIED;
    return busy.getOrDefault(Ledger.key(step, name), new Status.Cell(step, name, phase, "", 0));
  }

  /** A line that several nodes say is kept once. */
  private List<Status.Note> notes(List<Verdict.Holds> satisfied) {
    Map<List<String>, List<String>> speakers = new LinkedHashMap<>();
    for (Verdict.Holds holds : satisfied) {
      for (String text : holds.notes()) {
        speakers
            .computeIfAbsent(List.of(holds.facts().step(), text), line -> new ArrayList<>())
            .add(ledger.plan.nodes().get(holds.facts().node()));
      }
    }
    return speakers.entrySet().stream()
        .map(line -> new Status.Note(line.getKey().get(0), line.getValue(), line.getKey().get(1)))
        .toList();
  }
}
