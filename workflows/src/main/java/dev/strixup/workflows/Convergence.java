package dev.strixup.workflows;

import io.temporal.workflow.Workflow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Drives one step on one node until it is satisfied or cannot continue in this pass. */
final class Convergence {
  /** Limits a step whose change summaries differ every time. */
  private static final int MOST_CALLS = 40;

  private final RunState run;
  private final StatusTracker tracker;
  private final CallGroup calls;
  private final String step;
  private final int node;
  private final String name;
  private final List<Facts> facts;

  Convergence(
      RunState run,
      StatusTracker tracker,
      CallGroup calls,
      String step,
      int node,
      List<Facts> facts) {
    this.run = run;
    this.tracker = tracker;
    this.calls = calls;
    this.step = step;
    this.node = node;
    this.facts = facts;
    name = run.plan.nodes().get(node);
  }

  /** Begins with an inspection, unless the pass's initial inspection has made one. */
  void run(Optional<StoredFinding> seen) {
    StoredFinding first =
        seen.orElseGet(() -> call(Call.Verb.INSPECT, Status.Phase.INSPECTING, "", List.of()));
    run.verdicts.put(RunState.key(step, name), converge(first));
    tracker.settle(step, name);
  }

  private StoredFinding converge(StoredFinding first) {
    Map<List<StoredChange>, String> tried = new HashMap<>();
    StoredFinding finding = first;
    for (int rounds = 1; rounds < MOST_CALLS; rounds++) {
      if (finding instanceof StoredFinding.Drift drift) {
        String bundle = calls.bundle(step, name);
        String askedBy = tried.put(drift.changes(), bundle);
        if (askedBy != null && (askedBy.equals(bundle) || !newBundleMayRepeat())) {
          return didNotTake(drift);
        }
        String summary = StoredChange.describe(drift.changes());
        if (!drift.changes().stream().allMatch(StoredChange::proof)) {
          noteChange(summary);
        }
        finding = call(Call.Verb.APPLY, Status.Phase.CHANGING, summary, drift.changes());
      } else if (finding instanceof StoredFinding.Waiting waiting) {
        // Work that this pass did not start may be a job of an earlier pass or run.
        if (tried.isEmpty() && run.confirmations == 0) {
          noteChange(waiting.progress());
        }
        finding = call(Call.Verb.AWAIT, Status.Phase.WAITING, waiting.progress(), List.of());
      } else if (finding instanceof StoredFinding.NeedsReboot reboot
          && run.rebooted.contains(RunState.key(step, name))) {
        return needsOperator(
            "The node was rebooted, and the step asks for a reboot again",
            reboot.reason(),
            "Find out why the saved state does not take effect at boot. Resuming reboots once more.");
      } else {
        return finding;
      }
    }
    return needsOperator(
        "The step has not settled after " + MOST_CALLS + " rounds",
        "",
        "Run strixup history to see which changes the step repeats.");
  }

  /**
   * A bundle that was replaced in the meantime, for example by a new release, may use the same
   * summary for a different change. Histories without the version marker parked.
   */
  private static boolean newBundleMayRepeat() {
    return Workflow.getVersion("new-bundle-may-repeat", Workflow.DEFAULT_VERSION, 1) == 1;
  }

  private void noteChange(String summary) {
    run.changed.put(step, new StoredChange(summary, false, name, step));
  }

  private StoredFinding call(
      Call.Verb verb, Status.Phase phase, String detail, List<StoredChange> changes) {
    tracker.show(step, name, phase, detail);
    return calls.call(step, Call.toStep(verb, run, node, facts, changes));
  }

  private StoredFinding didNotTake(StoredFinding.Drift drift) {
    return drift.causes().isEmpty()
        ? needsOperator(
            "A change was made, and is needed again",
            StoredChange.describe(drift.changes()),
            "Look for something on the node that undoes it; strixup plan shows the difference.")
        : new StoredFinding.NeedsOperator(drift.causes());
  }

  private StoredFinding needsOperator(String problem, String evidence, String remedy) {
    return new StoredFinding.NeedsOperator(
        List.of(new StoredProblem(name, step, problem, evidence, remedy)));
  }
}
