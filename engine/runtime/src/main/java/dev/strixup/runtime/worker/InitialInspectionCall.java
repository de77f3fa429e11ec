package dev.strixup.runtime.worker;

import dev.strixup.api.Finding;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.PlanWalk;
import dev.strixup.runtime.nodes.SharedProbes;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Facts;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.StoredFinding;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Inspects each step of the plan once its predecessors are satisfied. Changes wait for this
 * inspection to end, so it starts no more steps after the first unsatisfied one. A lost node or a
 * fault is left to the step's own call, which can wait and retry.
 */
final class InitialInspectionCall {
  private static final Duration WORTH_SHOWING = Duration.ofSeconds(2);

  private final ClusterAccess access;
  private final Call call;
  private final Signatures signatures;
  private final Heartbeat heartbeat;
  private final Bundles bundles;
  private final StepContext context;
  private final SharedProbes probes = new SharedProbes();
  private final Set<Awaited> inHand = ConcurrentHashMap.newKeySet();
  private volatile boolean over;

  InitialInspectionCall(
      ClusterAccess access,
      Call call,
      Signatures signatures,
      Heartbeat heartbeat,
      Bundles bundles) {
    this.access = access;
    this.call = call;
    this.signatures = signatures;
    this.heartbeat = heartbeat;
    this.bundles = bundles;
    context = new StepContext(access);
  }

  InitialInspection get() {
    List<CompletableFuture<List<InitialInspection.Inspected>>> steps =
        PlanWalk.start(access.cluster().steps(), this::onEachNode);
    for (CompletableFuture<?> step : steps) {
      while (!Parallel.ends(step, Duration.ofMillis(500))) {
        long before = System.currentTimeMillis() - WORTH_SHOWING.toMillis();
        heartbeat.show(
            inHand.stream()
                .filter(look -> look.since() < before)
                .min(Comparator.comparingLong(Awaited::since)));
      }
    }
    return new InitialInspection(
        steps.stream().flatMap(step -> Parallel.join(step).stream()).toList());
  }

  private List<InitialInspection.Inspected> onEachNode(
      Plan.Entry step, Map<String, List<InitialInspection.Inspected>> before) {
    if (over || heartbeat.calledOff() || (call.verb() == Call.Verb.CONFIRM && step.oneOff())) {
      return List.of();
    }
    // Every source is satisfied, or the inspection would be over.
    List<Facts> facts =
        before.values().stream()
            .flatMap(List::stream)
            .filter(seen -> step.sources().contains(seen.step()))
            .map(seen -> ((StoredFinding.Satisfied) seen.outcome().verdict()).facts())
            .toList();
    return Parallel.map(step.nodes(), node -> onNode(step.id(), node, facts)).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<InitialInspection.Inspected> onNode(String step, int node, List<Facts> facts) {
    String name = access.cluster().nodes().get(node).name();
    long start = System.currentTimeMillis();
    Awaited look = new Awaited(name, step, "inspecting", -1, 0, start, false);
    inHand.add(look);
    Optional<Outcome> outcome = inspect(step, call.inspecting(node, name, facts));
    inHand.remove(look);
    if (outcome.filter(seen -> seen.verdict() instanceof StoredFinding.Satisfied).isEmpty()) {
      over = true;
    }
    return outcome
        .filter(seen -> !(seen.verdict() instanceof StoredFinding.NeedsOperator))
        .map(
            seen ->
                new InitialInspection.Inspected(
                    step, name, start, System.currentTimeMillis() - start, seen));
  }

  private Optional<Outcome> inspect(String step, Call single) {
    CallReport report = new CallReport(single, step, signatures, access.secrets());
    StepContext own = context.forStep(step, probes);
    try {
      report.inSameBoot(own.connection(single.node()));
      Finding finding =
          LeasedStep.ask(
              bundles,
              access.cluster(),
              report,
              found -> own.inspect(found, single.node(), report.facts()));
      report.spent(own.busy());
      return Optional.of(report.found(finding));
    } catch (RuntimeException leftToItsOwnCall) {
      return Optional.empty();
    }
  }
}
