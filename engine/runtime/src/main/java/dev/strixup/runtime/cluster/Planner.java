package dev.strixup.runtime.cluster;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.strixup.api.StepSpec;
import dev.strixup.api.StepSpec.Phase;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts steps in order, from what each says that it follows, precedes and reads. */
final class Planner {
  private static final String NO_SUCH_STEP =
      "%s is ordered by the step %s, which that module lacks, so it may run out of turn";

  private final SortedMap<String, StepSpec<?>> specs = new TreeMap<>();
  private final Map<String, String> producers = new HashMap<>();
  private final int line;

  private Planner(List<StepSpec<?>> all, int line) {
    this.line = line;
    all.forEach(spec -> specs.put(spec.id(), spec));
    for (StepSpec<?> spec : specs.values()) {
      for (String fact : spec.gives()) {
        String other = producers.put(fact, spec.id());
        if (other != null) {
          throw conflict(other + " and " + spec.id() + " both give the fact " + fact);
        }
      }
    }
  }

  /**
   * Every step after its predecessors, and otherwise by id.
   *
   * @param line where the file chooses its modules
   */
  static List<Plan.Entry> order(List<StepSpec<?>> specs, int nodeCount, int line) {
    if (specs.isEmpty()) {
      throw new Mistake(line, "no module is installed", "Install one: strixup bundles install JAR");
    }
    Planner planner = new Planner(specs, line);
    List<Plan.Entry> left = new ArrayList<>();
    planner.specs.values().forEach(spec -> left.add(planner.entry(spec, nodeCount)));
    planner.specs.values().stream()
        .filter(spec -> spec.phase() == Phase.LAST)
        .forEach(spec -> putLast(spec.id(), left));
    Map<String, Plan.Entry> ordered = new LinkedHashMap<>();
    while (!left.isEmpty()) {
      List<Plan.Entry> ready =
          left.stream().filter(step -> ordered.keySet().containsAll(step.after())).toList();
      if (ready.isEmpty()) {
        throw planner.conflict(
            "these steps wait for each other: "
                + left.stream().map(Plan.Entry::id).collect(joining(", ")));
      }
      ready.forEach(step -> ordered.put(step.id(), step));
      left.removeAll(ready);
    }
    return List.copyOf(ordered.values());
  }

  /**
   * A name of a module that is not chosen is as it should be. A missing step of one that is, is
   * not.
   */
  static List<String> warnings(List<StepSpec<?>> specs) {
    Set<String> modules = specs.stream().map(StepSpec::module).collect(toSet());
    Set<String> ids = specs.stream().map(StepSpec::id).collect(toSet());
    List<String> warnings = new ArrayList<>();
    for (StepSpec<?> spec : specs) {
      Stream.concat(spec.after().stream(), spec.before().stream())
          .filter(name -> modules.contains(Cluster.moduleOf(name)) && !ids.contains(name))
          .forEach(name -> warnings.add(NO_SUCH_STEP.formatted(spec.id(), name)));
    }
    return warnings;
  }

  private Plan.Entry entry(StepSpec<?> spec, int nodeCount) {
    Set<String> sources = new TreeSet<>();
    for (String fact : spec.needs()) {
      if (!producers.containsKey(fact)) {
        throw new Mistake(
            line,
            "the step " + spec.id() + " needs " + fact + ", which no chosen module gives",
            "Choose the module that gives it under \"modules\", or leave out "
                + spec.module()
                + ".");
      }
    }
    Stream.concat(spec.needs().stream(), spec.uses().stream())
        .flatMap(fact -> Stream.ofNullable(producers.get(fact)))
        .forEach(sources::add);
    Set<String> after = new TreeSet<>(sources);
    for (StepSpec<?> other : specs.values()) {
      if (!other.equals(spec) && follows(spec, other)) {
        after.add(other.id());
      }
    }
    List<Integer> nodes =
        IntStream.range(0, nodeCount).filter(spec.targets()::includes).boxed().toList();
    return new Plan.Entry(spec.id(), nodes, List.copyOf(after), List.copyOf(sources));
  }

  private static void putLast(String id, List<Plan.Entry> steps) {
    Set<String> later = new HashSet<>(Set.of(id));
    for (int known = 0; known < later.size(); ) {
      known = later.size();
      steps.stream()
          .filter(step -> !Collections.disjoint(step.after(), later))
          .forEach(step -> later.add(step.id()));
    }
    List<String> earlier = steps.stream().map(Plan.Entry::id).filter(not(later::contains)).toList();
    steps.replaceAll(step -> step.id().equals(id) ? alsoAfter(step, earlier) : step);
  }

  private static Plan.Entry alsoAfter(Plan.Entry step, List<String> others) {
    Set<String> after = new TreeSet<>(step.after());
    after.addAll(others);
    return new Plan.Entry(step.id(), step.nodes(), List.copyOf(after), step.sources());
  }

  private static boolean follows(StepSpec<?> step, StepSpec<?> other) {
    // Outside the early phases a step may follow any other, and putLast adds the rest of the order.
    boolean apart =
        step.phase() != other.phase() && (step.phase().early() || other.phase().early());
    return apart
        ? step.phase().compareTo(other.phase()) > 0
        : names(step.after(), other) || names(other.before(), step);
  }

  private static boolean names(List<String> list, StepSpec<?> step) {
    return list.contains(step.id()) || list.contains(step.module());
  }

  private Mistake conflict(String problem) {
    return new Mistake(line, problem, "Leave one of their modules out, or fix its bundle.");
  }
}
