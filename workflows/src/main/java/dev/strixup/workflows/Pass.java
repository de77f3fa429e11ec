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
  /**
   * Once the history has this many events, no step starts until the workflow has continued as new.
   */
  private static final int LONG_HISTORY = 3000;

  private final RunState run;
  private final StatusTracker tracker;
  private final CallGroup calls;
  private final Map<String, Plan.Entry> steps = new LinkedHashMap<>();
  private final Set<String> started = new HashSet<>();
  private final Map<String, StoredFinding> swept;

  Pass(RunState run, StatusTracker tracker, CallGroup calls) {
    this.run = run;
    this.tracker = tracker;
    this.calls = calls;
    swept = new HashMap<>(run.doneOnce);
    run.plan.steps().forEach(step -> steps.put(step.id(), step));
  }

  /** Returns false if steps remain that could run, so that the pass must be continued. */
  boolean run() {
    if (run.verdicts.isEmpty() && Workflow.getVersion("sweep", Workflow.DEFAULT_VERSION, 1) == 1) {
      calls.start(() -> enterSatisfied(calls.sweep()));
      calls.awaitAll();
    }
    while (!calls.interrupted()) {
      if (Workflow.getInfo().getHistoryLength() < LONG_HISTORY) {
        ready().forEach(this::start);
      }
      if (calls.idle()) {
        return ready().isEmpty();
      }
      calls.awaitOne();
    }
    return false;
  }

  boolean satisfied() {
    return steps.keySet().stream().allMatch(this::satisfied);
  }

  private List<Plan.Entry> ready() {
    return steps.values().stream()
        .filter(step -> !started.contains(step.id()))
        .filter(step -> step.nodes().stream().anyMatch(n -> run.finding(step.id(), n).isEmpty()))
        .filter(step -> step.after().stream().allMatch(this::satisfied))
        .toList();
  }

  /**
   * A step with no nodes, such as a workers' step in a single-node cluster, still makes its
   * successors wait for its predecessors.
   */
  private boolean satisfied(String id) {
    Plan.Entry step = steps.get(id);
    if (step == null) {
      return false;
    }
    return step.nodes().isEmpty()
        ? step.after().stream().allMatch(this::satisfied)
        : step.nodes().stream()
            .allMatch(
                node -> run.finding(id, node).orElse(null) instanceof StoredFinding.Satisfied);
  }

  private void start(Plan.Entry step) {
    started.add(step.id());
    List<Facts> facts =
        run.all(StoredFinding.Satisfied.class).stream()
            .map(StoredFinding.Satisfied::facts)
            .filter(given -> step.sources().contains(given.step()))
            .toList();
    for (int node : step.nodes()) {
      Convergence convergence = new Convergence(run, tracker, calls, step.id(), node, facts);
      Optional<StoredFinding> seen = Optional.ofNullable(swept.get(key(step, node)));
      calls.start(() -> convergence.run(seen));
    }
  }

  /**
   * Records the steps that the initial inspection found satisfied, so that they need no threads.
   */
  void enterSatisfied(Map<String, StoredFinding> seen) {
    swept.putAll(seen);
    for (Plan.Entry step : steps.values()) {
      List<String> keys = step.nodes().stream().map(node -> key(step, node)).toList();
      if (step.after().stream().allMatch(this::satisfied)
          && keys.stream().allMatch(key -> swept.get(key) instanceof StoredFinding.Satisfied)) {
        keys.forEach(key -> run.verdicts.put(key, swept.get(key)));
      }
    }
  }

  private String key(Plan.Entry step, int node) {
    return RunState.key(step.id(), run.plan.nodes().get(node));
  }
}
