package dev.strixup.runtime.nodes;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.workflows.Facts;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Inspects every step that can be inspected, and changes nothing: {@code plan} and {@code doctor}.
 */
public final class DryRun {
  /** How far the dry run continues past a step that is not satisfied. */
  public enum Reach {
    /** Only steps whose predecessors are satisfied, as in a run, or lack only a proof. */
    AS_A_RUN,
    /** Every step whose facts are known. */
    AS_FAR_AS_POSSIBLE
  }

  /**
   * One step on one node.
   *
   * @param finding empty if it cannot be known until earlier steps have run
   * @param outlook what the step may change, in general; may be empty
   */
  public record Inspected(String step, String node, Optional<Finding> finding, String outlook) {
    public Inspected(String step, String node, Optional<Finding> finding) {
      this(step, node, finding, "");
    }
  }

  /** A step's results on all its nodes. {@code satisfied} also covers all the steps before it. */
  private record Result(List<Inspected> nodes, List<Facts> facts, boolean satisfied) {}

  private final ClusterAccess access;
  private final Map<String, ModuleContents> modules;
  private final Reach reach;
  private final Set<Integer> absent;
  private final SharedProbes probes = new SharedProbes();

  private DryRun(
      ClusterAccess access, Map<String, ModuleContents> modules, Reach reach, Set<Integer> absent) {
    this.access = access;
    this.modules = modules;
    this.reach = reach;
    this.absent = absent;
  }

  /**
   * Returns the results in the order of the plan. The {@code absent} nodes are known to be
   * unreachable.
   */
  public static List<Inspected> of(
      ClusterAccess access, Map<String, ModuleContents> modules, Reach reach, Set<Integer> absent) {
    DryRun dryRun = new DryRun(access, modules, reach, absent);
    return PlanWalk.start(access.cluster().steps(), dryRun::look).stream()
        .flatMap(result -> Parallel.join(result).nodes().stream())
        .toList();
  }

  private Result look(Plan.Entry entry, Map<String, Result> before) {
    boolean inTurn = before.values().stream().allMatch(Result::satisfied);
    if (entry.oneOff()) {
      return new Result(preview(entry.id()), List.of(), inTurn);
    }
    Step<?> step = step(entry.id());
    List<Facts> known = new ArrayList<>();
    boolean informed = true;
    for (String source : entry.sources()) {
      Result result = requireNonNull(before.get(source));
      known.addAll(result.facts());
      informed &= informs(source, result, step.spec());
    }
    boolean possible = inTurn || (reach == Reach.AS_FAR_AS_POSSIBLE && informed);
    List<Inspected> nodes =
        Parallel.map(
            entry.nodes(),
            node ->
                new Inspected(
                    entry.id(),
                    access.cluster().nodes().get(node).name(),
                    possible && !absent.contains(node)
                        ? inspect(entry.id(), node, known, inTurn)
                        : Optional.empty(),
                    step.spec().outlook()));
    List<Facts> given = new ArrayList<>();
    for (int index = 0; index < nodes.size(); index++) {
      given.add(new Facts(entry.id(), entry.nodes().get(index), facts(nodes.get(index)), ""));
    }
    return new Result(
        nodes, given, inTurn && nodes.stream().allMatch(node -> settled(node, step.spec())));
  }

  /**
   * Whether later steps can be inspected. A pending proof changes nothing, so it blocks them only
   * if it has not given its facts yet.
   */
  private static boolean settled(Inspected inspected, StepSpec<?> spec) {
    return satisfied(inspected)
        || (inspected.finding().orElse(null) instanceof Finding.Drift drift
            && drift.changes().stream().allMatch(change -> change.kind() == Change.Kind.PROOF)
            && drift.facts().keySet().containsAll(spec.gives()));
  }

  /**
   * Previews a teardown. It needs no facts, so it can be inspected before earlier steps are
   * satisfied. Later steps are shown against the nodes' current state.
   */
  private List<Inspected> preview(String id) {
    Teardown teardown = new Teardown(access, modules, id);
    List<Inspected> found = new ArrayList<>();
    try {
      for (Teardown.Part part : teardown.preview()) {
        if (!part.changes().isEmpty()) {
          found.add(
              new Inspected(part.step(), part.node(), Optional.of(Finding.drift(part.changes()))));
        }
      }
    } catch (Teardown.Failure failure) {
      found.add(
          inspected(failure.problem(), problem -> new Finding.NeedsOperator(List.of(problem))));
    }
    teardown.warnings().forEach(each -> found.add(inspected(each, Finding.satisfied()::warning)));
    return found;
  }

  private static Inspected inspected(StoredProblem stored, Function<Problem, Finding> as) {
    Problem problem = new Problem(stored.problem(), stored.evidence(), stored.remedy());
    return new Inspected(stored.step(), stored.node(), Optional.of(as.apply(problem)));
  }

  /** Whether a source step has given, on all its nodes, the facts that the reader wants from it. */
  private boolean informs(String source, Result result, StepSpec<?> reader) {
    List<String> wanted =
        step(source).spec().gives().stream()
            .filter(fact -> reader.needs().contains(fact) || reader.uses().contains(fact))
            .toList();
    return result.nodes().stream()
        .allMatch(node -> satisfied(node) || facts(node).keySet().containsAll(wanted));
  }

  private Optional<Finding> inspect(String id, int node, List<Facts> known, boolean inTurn) {
    Step<?> step = step(id);
    try {
      return Optional.of(new StepContext(access).forStep(id, probes).inspect(step, node, known));
    } catch (RuntimeException | LinkageError thrown) {
      // A step inspected early may fail only because an earlier step has not made its changes yet.
      return inTurn
          ? Optional.of(
              new Finding.NeedsOperator(List.of(StepErrors.explain(thrown, step.spec().module()))))
          : Optional.empty();
    }
  }

  private Step<?> step(String id) {
    return requireNonNull(modules.get(Cluster.moduleOf(id))).step(id).orElseThrow();
  }

  private static boolean satisfied(Inspected inspected) {
    return inspected.finding().orElse(null) instanceof Finding.Satisfied;
  }

  private static SortedMap<String, String> facts(Inspected inspected) {
    Finding finding = inspected.finding().orElse(null);
    if (finding instanceof Finding.Satisfied satisfied) {
      return new TreeMap<>(satisfied.facts());
    }
    return finding instanceof Finding.Drift drift ? new TreeMap<>(drift.facts()) : new TreeMap<>();
  }
}
