package dev.strixup.workflows;

import io.temporal.workflow.Workflow;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs every step whose predecessors are satisfied, on all its nodes at once. */
final class Pass {
  /** From this many events on, no step is started until the workflow has continued as new. */
  private static final int LONG_HISTORY = 3000;

  private final Ledger ledger;
  private final Board board;
  private final Crew crew;
  private final Map<String, Plan.Entry> steps = new LinkedHashMap<>();
  private final Set<String> started = new HashSet<>();

  Pass(Ledger ledger, Board board, Crew crew) {
    this.ledger = ledger;
    this.board = board;
    this.crew = crew;
    ledger.plan.steps().forEach(step -> steps.put(step.id(), step));
  }

  /** Returns false if steps remain that could run, so that the pass must be taken up again. */
  boolean run() {
    while (!crew.interrupted()) {
      if (Workflow.getInfo().getHistoryLength() < LONG_HISTORY) {
        ready().forEach(this::start);
      }
      if (crew.idle()) {
        return ready().isEmpty();
      }
      crew.awaitOne();
    }
    return false;
  }

  boolean satisfied() {
    return steps.keySet().stream().allMatch(this::holds);
  }

  private List<Plan.Entry> ready() {
    return steps.values().stream()
        .filter(step -> !started.contains(step.id()))
        .filter(step -> step.nodes().stream().anyMatch(n -> ledger.verdict(step.id(), n).isEmpty()))
        .filter(step -> step.after().stream().allMatch(this::holds))
        .toList();
  }

  /** A step with no nodes, as for the workers of a lone head, still passes its order on. */
  private boolean holds(String id) {
    Plan.Entry step = steps.get(id);
    if (step == null) {
      return false;
    }
    return step.nodes().isEmpty()
        ? step.after().stream().allMatch(this::holds)
        : step.nodes().stream()
            .allMatch(node -> ledger.verdict(id, node).orElse(null) instanceof Verdict.Holds);
  }

  private void start(Plan.Entry step) {
    started.add(step.id());
    List<Facts> facts =
        ledger.all(Verdict.Holds.class).stream()
            .map(Verdict.Holds::facts)
            .filter(given -> step.sources().contains(given.step()))
            .toList();
    for (int node : step.nodes()) {
      crew.start(new Convergence(ledger, board, crew, step.id(), node, facts));
    }
  }
}
