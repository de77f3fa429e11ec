package dev.strixup.workflows;

import io.temporal.workflow.Workflow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private final Map<String, Verdict> swept = new HashMap<>();

  Pass(Ledger ledger, Board board, Crew crew) {
    this.ledger = ledger;
    this.board = board;
    this.crew = crew;
    ledger.plan.steps().forEach(step -> steps.put(step.id(), step));
  }

  /** Returns false if steps remain that could run, so that the pass must be taken up again. */
  boolean run() {
    if (ledger.verdicts.isEmpty()
        && Workflow.getVersion("sweep", Workflow.DEFAULT_VERSION, 1) == 1) {
      crew.start(() -> enterSatisfied(crew.sweep()));
      crew.awaitAll();
    }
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
      Convergence convergence = new Convergence(ledger, board, crew, step.id(), node, facts);
      Optional<Verdict> seen = Optional.ofNullable(swept.get(key(step, node)));
      crew.start(() -> convergence.run(seen));
    }
  }

  /** The sweep's satisfied steps need no thread each. */
  private void enterSatisfied(Map<String, Verdict> seen) {
    swept.putAll(seen);
    for (Plan.Entry step : steps.values()) {
      List<String> keys = step.nodes().stream().map(node -> key(step, node)).toList();
      if (step.after().stream().allMatch(this::holds)
          && keys.stream().allMatch(key -> seen.get(key) instanceof Verdict.Holds)) {
        keys.forEach(key -> ledger.verdicts.put(key, seen.get(key)));
      }
    }
  }

  private String key(Plan.Entry step, int node) {
    return Ledger.key(step.id(), ledger.plan.nodes().get(node));
  }
}
