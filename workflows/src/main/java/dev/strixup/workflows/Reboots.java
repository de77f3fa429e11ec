package dev.strixup.workflows;

import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reboots each node once for all the steps that asked. */
final class Reboots {
  private final RunState run;
  private final CallGroup calls;
  private final List<StoredProblem> problems = new ArrayList<>();

  Reboots(RunState run, CallGroup calls) {
    this.run = run;
    this.calls = calls;
  }

  /**
   * Reboots one node first, so that a harmful change breaks only that node. The others wait until
   * the next pass finds it no worse. The controller goes last, because the run pauses while it is
   * down.
   *
   * @return the problems that prevented a reboot
   */
  List<StoredProblem> perform() {
    List<Integer> others = new ArrayList<>();
    List<Integer> controllers = new ArrayList<>();
    for (int node = 0; node < run.plan.nodes().size(); node++) {
      Collection<StoredFinding.NeedsReboot> requests = requests(node).values();
      if (!requests.isEmpty()) {
        boolean controller = requests.stream().anyMatch(StoredFinding.NeedsReboot::controller);
        (controller ? controllers : others).add(node);
      }
    }
    for (List<Integer> wave : waves(others, controllers)) {
      if (problems.isEmpty() && !calls.interrupted()) {
        wave.forEach(node -> calls.start(() -> reboot(node)));
        calls.awaitAll();
      }
    }
    return problems;
  }

  private List<List<Integer>> waves(List<Integer> others, List<Integer> controllers) {
    int first = Math.min(1, others.size());
    if (Workflow.getVersion("inspect-first-reboot", Workflow.DEFAULT_VERSION, 1) != 1) {
      return List.of(others.subList(0, first), others.subList(first, others.size()), controllers);
    }
    return others.isEmpty() || oneIsProven()
        ? List.of(others, controllers)
        : List.of(others.subList(0, first));
  }

  /** Whether some node has rebooted and requests no further reboot. */
  private boolean oneIsProven() {
    return IntStream.range(0, run.plan.nodes().size())
        .filter(node -> requests(node).isEmpty())
        .mapToObj(run.plan.nodes()::get)
        .anyMatch(
            name ->
                run.plan.steps().stream()
                    .anyMatch(step -> run.rebooted.contains(RunState.key(step.id(), name))));
  }

  /** Asks each node for its boot id, which interrupts the pass if one has changed. */
  void lookForUnplanned() {
    for (int node = 0; node < run.plan.nodes().size(); node++) {
      Call call = Call.toNode(Call.Verb.REACH, run, node, "");
      calls.start(() -> calls.call(Call.NODE, call));
    }
    calls.awaitAll();
  }

  private void reboot(int node) {
    String name = run.plan.nodes().get(node);
    Map<String, StoredFinding.NeedsReboot> requests = requests(node);
    requests.forEach(
        (step, request) -> {
          request.warnings().forEach(w -> run.log(name, step, "warning: " + w.problem()));
          run.log(name, step, "rebooting: " + request.reason());
        });
    run.rebooting.put(name, List.copyOf(requests.keySet()));
    String permit = requests.values().iterator().next().permit();
    Call call = Call.toNode(Call.Verb.REBOOT, run, node, permit);
    if (calls.call(Call.NODE, call) instanceof StoredFinding.NeedsOperator stuck) {
      problems.addAll(stuck.problems());
    }
  }

  private Map<String, StoredFinding.NeedsReboot> requests(int node) {
    Map<String, StoredFinding.NeedsReboot> requests = new LinkedHashMap<>();
    for (Plan.Entry step : run.plan.steps()) {
      if (run.finding(step.id(), node).orElse(null) instanceof StoredFinding.NeedsReboot request) {
        requests.put(step.id(), request);
      }
    }
    return requests;
  }
}
