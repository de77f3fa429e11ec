package dev.strixup.workflows;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** All the state of a run. It is the workflow's input, so it is carried over continue-as-new. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public final class RunState {
  private static final int JOURNAL_LENGTH = 300;

  Plan plan = new Plan(List.of(), List.of(), "", "", "");
  String order = "";

  /**
   * Whether this bring-up is the child of a run. A child starts with its plan, and fails where a
   * bring-up of strixup 0.1.0 would park.
   */
  boolean child;

  Status.State state = Status.State.RUNNING;
  long startedAt;
  long since;
  int pass;
  int changes;
  int reboots;
  List<StoredProblem> outstanding = List.of();
  List<Status.Event> journal = new ArrayList<>();

  /** This pass's final finding for each step and node, by {@link #key}. */
  SortedMap<String, StoredFinding> verdicts = new TreeMap<>();

  /** The last boot id seen, by node. */
  SortedMap<String, String> boots = new TreeMap<>();

  /** The steps for which a reboot was requested and is not yet confirmed, by node. */
  SortedMap<String, List<String>> rebooting = new TreeMap<>();

  /** The steps and nodes, by {@link #key}, that have had their reboot since the last resume. */
  SortedSet<String> rebooted = new TreeSet<>();

  /** The changes that were made and are not yet known to have taken effect, by {@link #key}. */
  SortedMap<String, List<StoredChange>> unproven = new TreeMap<>();

  /** What this pass has changed, by step: the last change, and its node. */
  SortedMap<String, StoredChange> changed = new TreeMap<>();

  /** How many passes in a row, this one included, were begun to confirm an earlier one's result. */
  int confirmations;

  /** In a confirmation pass, the findings of the one-off entries, which are not run again. */
  SortedMap<String, StoredFinding> doneOnce = new TreeMap<>();

  public static RunState ofChild(Plan plan) {
    RunState run = new RunState();
    run.child = true;
    run.follow(plan);
    return run;
  }

  /**
   * The plan's steps. A bring-up starts with none, unless it is a child or has continued as new.
   */
  public List<Plan.Entry> steps() {
    return plan.steps();
  }

  void follow(Plan next) {
    plan = next;
    order = Plan.order(plan.nodes(), plan.steps());
  }

  static String key(String step, String node) {
    return step + " " + node;
  }

  Optional<StoredFinding> finding(String step, int node) {
    return Optional.ofNullable(verdicts.get(key(step, plan.nodes().get(node))));
  }

  /** This pass's findings of one kind, in the order of the plan. */
  <F extends StoredFinding> List<F> all(Class<F> kind) {
    return plan.steps().stream()
        .flatMap(step -> step.nodes().stream().flatMap(node -> finding(step.id(), node).stream()))
        .filter(kind::isInstance)
        .map(kind::cast)
        .toList();
  }

  /** What this pass has found so far that needs a person. */
  List<StoredProblem> problems() {
    return StoredProblem.withoutRepeats(
        all(StoredFinding.NeedsOperator.class).stream()
            .flatMap(finding -> finding.problems().stream())
            .toList());
  }

  void enter(Status.State next) {
    state = next;
    since = Workflow.currentTimeMillis();
  }

  void beginPass() {
    pass++;
    verdicts.clear();
    changed.clear();
    confirmations = 0;
    doneOnce.clear();
  }

  /** Begins a pass that checks whether everything is still satisfied after this one's changes. */
  void beginConfirmation() {
    for (Plan.Entry entry : plan.steps()) {
      if (entry.oneOff()) {
        for (int node : entry.nodes()) {
          doneOnce.put(
              key(entry.id(), plan.nodes().get(node)), finding(entry.id(), node).orElseThrow());
        }
      }
    }
    pass++;
    verdicts.clear();
    changed.clear();
    confirmations++;
  }

  void log(String node, String step, String text) {
    int number = journal.isEmpty() ? 1 : journal.get(journal.size() - 1).number() + 1;
    journal.add(new Status.Event(number, Workflow.currentTimeMillis(), node, step, text));
    if (journal.size() > JOURNAL_LENGTH) {
      journal.remove(0);
    }
  }

  /** Records a node's boot id, and returns whether the node has rebooted since it was last seen. */
  boolean sawBoot(String node, String bootId) {
    if (bootId.isEmpty()) {
      return false;
    }
    String before = boots.put(node, bootId);
    if (before == null || before.equals(bootId)) {
      return false;
    }
    List<String> steps = rebooting.remove(node);
    if (steps == null) {
      log(node, "", "has restarted meanwhile");
    } else {
      reboots++;
      steps.forEach(step -> rebooted.add(key(step, node)));
      log(node, "", "is back, with a new boot id");
    }
    return true;
  }
}
