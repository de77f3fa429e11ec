package dev.strixup.workflows;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reboots each node once for all the steps that asked. */
final class Reboots {
  private final Ledger ledger;
  private final Crew crew;
  private final List<Remark> problems = new ArrayList<>();

  Reboots(Ledger ledger, Crew crew) {
    this.ledger = ledger;
    this.crew = crew;
  }

  /**
   * One node goes first, so that a change which stops a machine from booting strands only that one.
   * The controller goes last, since the run stands still while it is down.
   *
   * @return what kept a node from rebooting
   */
  List<Remark> perform() {
    List<Integer> others = new ArrayList<>();
    List<Integer> controllers = new ArrayList<>();
    for (int node = 0; node < ledger.plan.nodes().size(); node++) {
      Collection<Verdict.WantsReboot> requests = requests(node).values();
      if (!requests.isEmpty()) {
        boolean controller = requests.stream().anyMatch(Verdict.WantsReboot::controller);
        (controller ? controllers : others).add(node);
      }
    }
    int first = Math.min(1, others.size());
    for (List<Integer> wave :
        List.of(others.subList(0, first), others.subList(first, others.size()), controllers)) {
      if (problems.isEmpty() && !crew.interrupted()) {
        wave.forEach(node -> crew.start(() -> reboot(node)));
        crew.awaitAll();
      }
    }
    return problems;
  }

  /** Asks each node for its boot id, which interrupts the pass if one has changed. */
  void lookForUnplanned() {
    for (int node = 0; node < ledger.plan.nodes().size(); node++) {
      Call call = Call.toNode(Call.Verb.REACH, ledger, node, "");
      crew.start(() -> crew.call(Call.NODE, call));
    }
    crew.awaitAll();
  }

  private void reboot(int node) {
    String name = ledger.plan.nodes().get(node);
    Map<String, Verdict.WantsReboot> requests = requests(node);
    requests.forEach(
        (step, request) -> {
          request.warnings().forEach(w -> ledger.log(name, step, "warning: " + w.problem()));
          ledger.log(name, step, "rebooting: " + request.reason());
        });
    ledger.rebooting.put(name, List.copyOf(requests.keySet()));
    String permit = requests.values().iterator().next().permit();
    Call call = Call.toNode(Call.Verb.REBOOT, ledger, node, permit);
    if (crew.call(Call.NODE, call) instanceof Verdict.Blocked blocked) {
      problems.addAll(blocked.problems());
    }
  }

  private Map<String, Verdict.WantsReboot> requests(int node) {
    Map<String, Verdict.WantsReboot> requests = new LinkedHashMap<>();
    for (Plan.Entry step : ledger.plan.steps()) {
      if (ledger.verdict(step.id(), node).orElse(null) instanceof Verdict.WantsReboot request) {
        requests.put(step.id(), request);
      }
    }
    return requests;
  }
}
