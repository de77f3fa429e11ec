package dev.strixup.workflows;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Takes one step on one node as far as it will go in this pass. */
final class Convergence {
  /** Bounds a step whose changes never read the same twice. */
  private static final int MOST_CALLS = 40;

  private final Ledger ledger;
  private final Board board;
  private final Crew crew;
  private final String step;
  private final int node;
  private final String name;
  private final List<Facts> facts;

  Convergence(Ledger ledger, Board board, Crew crew, String step, int node, List<Facts> facts) {
    this.ledger = ledger;
    this.board = board;
    this.crew = crew;
    this.step = step;
    this.node = node;
    this.facts = facts;
    name = ledger.plan.nodes().get(node);
  }

  /** Begins with an inspection, unless the pass's sweep has made one. */
  void run(Optional<Verdict> seen) {
    Verdict first =
        seen.orElseGet(() -> call(Call.Verb.INSPECT, Status.Phase.INSPECTING, "", List.of()));
    ledger.verdicts.put(Ledger.key(step, name), converge(first));
    board.settle(step, name);
  }

  private Verdict converge(Verdict first) {
    Set<List<Work>> tried = new HashSet<>();
    Verdict verdict = first;
    for (int calls = 1; calls < MOST_CALLS; calls++) {
      if (verdict instanceof Verdict.Drifts drift) {
        if (!tried.add(drift.changes())) {
          return didNotTake(drift);
        }
        String work = Work.describe(drift.changes());
        verdict = call(Call.Verb.APPLY, Status.Phase.CHANGING, work, drift.changes());
      } else if (verdict instanceof Verdict.Waits waits) {
        verdict = call(Call.Verb.AWAIT, Status.Phase.WAITING, waits.progress(), List.of());
      } else if (verdict instanceof Verdict.WantsReboot reboot
          && ledger.rebooted.contains(Ledger.key(step, name))) {
        return blocked(
            "The node was rebooted, and the step asks for a reboot again",
            reboot.reason(),
            "Find out why the saved state does not take effect at boot. Resuming reboots once more.");
      } else {
        return verdict;
      }
    }
    return blocked(
        "The step has not settled after " + MOST_CALLS + " rounds",
        "",
        "See strixup history for what it keeps doing.");
  }

  private Verdict call(Call.Verb verb, Status.Phase phase, String detail, List<Work> changes) {
    board.show(step, name, phase, detail);
    return crew.call(step, Call.toStep(verb, ledger, node, facts, changes));
  }

  private Verdict didNotTake(Verdict.Drifts drift) {
    return drift.causes().isEmpty()
        ? blocked(
            "A change was made, and is needed again",
            Work.describe(drift.changes()),
            "Look for something on the node that undoes it; strixup plan shows the difference.")
        : new Verdict.Blocked(drift.causes());
  }

  private Verdict blocked(String problem, String evidence, String remedy) {
    return new Verdict.Blocked(List.of(new Remark(name, step, problem, evidence, remedy)));
  }
}
