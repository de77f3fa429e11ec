package dev.strixup.workflows;

import io.temporal.activity.Activity;
import io.temporal.activity.DynamicActivity;
import io.temporal.common.converter.EncodedValues;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Simulates the worker and the nodes: each step's finding comes from a script that the test sets.
 */
final class FakeWorker implements DynamicActivity {
  final List<String> log = new CopyOnWriteArrayList<>();
  final List<Call> calls = new CopyOnWriteArrayList<>();
  private final Map<String, Function<Call, StoredFinding>> scripts = new ConcurrentHashMap<>();
  private final Map<Integer, Integer> boots = new ConcurrentHashMap<>();
  private final Set<String> applied = ConcurrentHashMap.newKeySet();
  private final Set<String> heldUp = ConcurrentHashMap.newKeySet();

  /** The revision that answers a step's own calls. */
  volatile String bundle = "fake 1";

  /** By default a sweep sees nothing, which leaves each step to a call of its own. */
  volatile Supplier<List<InitialInspection.Inspected>> sweep = List::of;

  static StoredFinding satisfied(String step, Call call, String... notes) {
    Facts facts = new Facts(step, call.node(), new TreeMap<>(Map.of("from", step)), "seal");
    return new StoredFinding.Satisfied(facts, List.of(), List.of(notes), List.of());
  }

  static StoredFinding drift(String summary) {
    return new StoredFinding.Drift(
        List.of(new StoredChange(summary, summary.startsWith("Prove"))), List.of());
  }

  static StoredFinding needsOperator(String step, Call call, String problem) {
    return new StoredFinding.NeedsOperator(
        List.of(new StoredProblem(call.nodeName(), step, problem, "seen", "Mend it.")));
  }

  static StoredFinding reboot(boolean controller) {
    return new StoredFinding.NeedsReboot("not live", List.of(), controller, "permit");
  }

  void script(String step, Function<Call, StoredFinding> script) {
    scripts.put(step, script);
  }

  /** A step that needs one change, and then a reboot if {@code atBoot}. */
  void changes(String step, String summary, boolean atBoot) {
    script(
        step,
        call -> {
          if (!applied.contains(step + call.node())) {
            return drift(summary);
          }
          return atBoot && boots(call.node()) == 0 ? reboot(false) : satisfied(step, call);
        });
  }

  /**
   * Keeps a call running, for the workflow to cancel. If a call ends while the workflow decides to
   * cancel it, a real server finds the end among its buffered events. The test server answers
   * ACTIVITY_UNKNOWN and leaves the decision open, so the run and every query hang forever:
   * https://github.com/temporalio/sdk-java/issues/2391
   */
  void holdUp(String call) {
    heldUp.add(call);
  }

  InitialInspection.Inspected inspected(String step, int node, StoredFinding finding) {
    return new InitialInspection.Inspected(
        step, "n" + node, 0, 0, new Outcome(bootId(node), "fake 1", List.of(), finding, 0));
  }

  InitialInspection.Inspected satisfied(String step, int node) {
    Facts facts = new Facts(step, node, new TreeMap<>(Map.of("from", "the sweep")), "seal");
    return inspected(
        step, node, new StoredFinding.Satisfied(facts, List.of(), List.of(), List.of()));
  }

  int boots(int node) {
    return boots.getOrDefault(node, 0);
  }

  void restart(int node) {
    boots.merge(node, 1, Integer::sum);
  }

  @Override
  public Object execute(EncodedValues arguments) {
    String step = Activity.getExecutionContext().getInfo().getActivityType();
    Call call = arguments.get(0, Call.class);
    if (call.verb().sweeps()) {
      return new InitialInspection(sweep.get());
    }
    calls.add(call);
    log.add(step + " " + call.summary());
    while (heldUp.contains(step + " " + call.summary()) && !Thread.interrupted()) {
      LockSupport.parkNanos(10_000_000);
    }
    if (call.verb() == Call.Verb.REBOOT
        && call.bootId().equals(bootId(call))
        && !scripts.containsKey(Call.NODE)) {
      restart(call.node());
    }
    boolean sameBoot = call.bootId().isEmpty() || call.bootId().equals(bootId(call));
    if (!sameBoot || call.verb() == Call.Verb.REACH) {
      return new Outcome(bootId(call), "", List.of(), new StoredFinding.Up(), 0);
    }
    if (call.verb() == Call.Verb.APPLY) {
      applied.add(step + call.node());
    }
    String bootId = bootId(call);
    return new Outcome(
        bootId,
        bundle,
        call.changes(),
        scripts.getOrDefault(step, c -> satisfied(step, c)).apply(call),
        0);
  }

  private String bootId(Call call) {
    return bootId(call.node());
  }

  private String bootId(int node) {
    return node + "-" + boots(node);
  }
}
