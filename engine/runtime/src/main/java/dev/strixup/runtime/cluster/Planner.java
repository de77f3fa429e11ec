package dev.strixup.runtime.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.strixup.api.Scope;
import dev.strixup.api.Step;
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
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Orders steps by their declared predecessors and successors, and by the facts that they read. */
final class Planner {
  private static final String NO_SUCH_STEP =
      "%s refers to the step %s, which does not exist, so it may run out of order";

  /**
   * One step in the plan.
   *
   * @param server null for a step of the whole cluster
   * @param nodes the cluster-wide indexes of the nodes that the step sees
   */
  private record Task(StepSpec<?> spec, @Nullable Scope server, List<Integer> nodes) {
    String id() {
      return server == null ? spec.id() : StepIds.of(spec.id(), server);
    }

    /** Returns a name for the fact that is unique within the plan. */
    String fact(String name) {
      return server == null ? name : StepIds.of(name, server);
    }
  }

  private final SortedMap<String, Task> tasks = new TreeMap<>();
  private final Map<String, String> producers = new HashMap<>();
  private final int line;

  private Planner(List<Task> all, int line) {
    this.line = line;
    all.forEach(task -> tasks.put(task.id(), task));
    for (Task task : tasks.values()) {
      for (String fact : task.spec.gives()) {
        String other = producers.put(task.fact(fact), task.id());
        if (other != null) {
          throw conflict(other + " and " + task.id() + " both give the fact " + fact);
        }
      }
    }
  }

  /**
   * Orders a cluster's steps so that each follows its predecessors, breaking ties by id. The steps
   * of its models' modules are repeated for each server.
   *
   * @param line the line on which the file chooses its modules
   */
  static List<Plan.Entry> order(Cluster cluster, Map<String, ModuleContents> installed, int line) {
    List<Task> tasks = new ArrayList<>();
    List<Integer> all = IntStream.range(0, cluster.nodes().size()).boxed().toList();
    specs(cluster.chosen(), installed).forEach(spec -> tasks.add(new Task(spec, null, all)));
    for (Scope server : cluster.scopes()) {
      List<Integer> nodes = server.nodes().stream().map(cluster.nodeNames()::indexOf).toList();
      specs(cluster.in(server).chosen(), installed)
          .forEach(spec -> tasks.add(new Task(spec, server, nodes)));
    }
    return new Planner(tasks, line).order();
  }

  static List<StepSpec<?>> specs(Set<String> modules, Map<String, ModuleContents> installed) {
    return modules.stream()
        .flatMap(module -> Stream.ofNullable(installed.get(module)))
        .flatMap(contents -> contents.steps().stream())
        .<StepSpec<?>>map(Step::spec)
        .toList();
  }

  private List<Plan.Entry> order() {
    if (tasks.isEmpty()) {
      throw new Mistake(line, "no module is installed", "Install one: strixup bundles install JAR");
    }
    List<Plan.Entry> left = new ArrayList<>();
    tasks.values().forEach(task -> left.add(entry(task)));
    tasks.values().stream()
        .filter(task -> task.spec.phase() == Phase.LAST)
        .forEach(task -> putLast(task, left));
    Map<String, Plan.Entry> ordered = new LinkedHashMap<>();
    while (!left.isEmpty()) {
      List<Plan.Entry> ready =
          left.stream().filter(step -> ordered.keySet().containsAll(step.after())).toList();
      if (ready.isEmpty()) {
        throw conflict(
            "these steps wait for each other: "
                + left.stream().map(Plan.Entry::id).collect(joining(", ")));
      }
      ready.forEach(step -> ordered.put(step.id(), step));
      left.removeAll(ready);
    }
    return shortened(List.copyOf(ordered.values()));
  }

  /**
   * Drops a dependency on another server's step if another predecessor already implies it.
   * Otherwise the plan would grow with the square of the number of servers, and exceed the payload
   * size limit.
   */
  private List<Plan.Entry> shortened(List<Plan.Entry> ordered) {
    Map<String, Set<String>> ancestors = new HashMap<>();
    List<Plan.Entry> steps = new ArrayList<>();
    for (Plan.Entry step : ordered) {
      Set<String> implied = new HashSet<>();
      step.after().forEach(id -> implied.addAll(requireNonNull(ancestors.get(id))));
      List<String> after =
          step.after().stream()
              .filter(id -> !(implied.contains(id) && isOfAnotherServer(id, step.id())))
              .toList();
      steps.add(new Plan.Entry(step.id(), step.nodes(), after, step.sources()));
      implied.addAll(after);
      ancestors.put(step.id(), implied);
    }
    return steps;
  }

  private boolean isOfAnotherServer(String other, String step) {
    Scope own = requireNonNull(tasks.get(step)).server;
    Scope others = requireNonNull(tasks.get(other)).server;
    return others != null && !others.equals(own);
  }

  /**
   * Warns of a reference to a step that a chosen module does not have. A reference to a module that
   * is not chosen is normal.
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

  private Plan.Entry entry(Task task) {
    StepSpec<?> spec = task.spec;
    for (String fact : spec.needs()) {
      if (producer(task, fact).isEmpty()) {
        throw new Mistake(
            line,
            "the step " + spec.id() + " needs " + fact + ", which no chosen module gives",
            "Choose the module that gives it under \"modules\", or leave out "
                + spec.module()
                + ".");
      }
    }
    Set<String> sources = new TreeSet<>();
    Stream.concat(spec.needs().stream(), spec.uses().stream())
        .flatMap(fact -> producer(task, fact).stream())
        .forEach(sources::add);
    Set<String> after = new TreeSet<>(sources);
    tasks.values().stream()
        .filter(other -> !other.equals(task) && follows(task, other))
        .forEach(other -> after.add(other.id()));
    List<Integer> nodes =
        IntStream.range(0, task.nodes.size())
            .filter(spec.targets()::includes)
            .mapToObj(task.nodes::get)
            .toList();
    return new Plan.Entry(task.id(), nodes, List.copyOf(after), List.copyOf(sources));
  }

  /** Finds the step that gives a fact, first in the reader's own scope and then in the cluster. */
  private Optional<String> producer(Task reader, String fact) {
    return Optional.ofNullable(producers.getOrDefault(reader.fact(fact), producers.get(fact)));
  }

  /**
   * Orders a step of the last phase after the others. The last steps of different models do not
   * wait for each other.
   */
  private void putLast(Task task, List<Plan.Entry> steps) {
    String id = task.id();
    Set<String> later = new HashSet<>();
    tasks.values().stream()
        .filter(other -> other.spec.id().equals(task.spec.id()))
        .forEach(other -> later.add(other.id()));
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

  private static boolean follows(Task step, Task other) {
    Scope own = step.server;
    Scope others = other.server;
    if (own == null || others == null || own.equals(others)) {
      // A later replica starts after the first one's proof, so no step of the cluster waits for it.
      boolean startsLate =
          own == null && others != null && others.replica() > 1 && other.spec.displaces();
      return !startsLate && follows(step.spec, other.spec);
    }
    boolean takesTurns =
        step.spec.oneAtATime()
            && other.spec.oneAtATime()
            && step.spec.module().equals(other.spec.module())
            && own.number() > others.number()
            && !Collections.disjoint(step.nodes, other.nodes);
    boolean nextReplica =
        step.spec.displaces()
            && other.spec.phase() == Phase.MAIN
            && own.model().equals(others.model())
            && own.replica() == others.replica() + 1;
    return takesTurns || nextReplica || isInLaterPhase(step.spec, other.spec);
  }

  private static boolean isInLaterPhase(StepSpec<?> step, StepSpec<?> other) {
    return other.phase().early() && step.phase().compareTo(other.phase()) > 0;
  }

  private static boolean follows(StepSpec<?> step, StepSpec<?> other) {
    // Outside the early phases a step may follow any other, and putLast adds the rest of the order.
    boolean apart =
        step.phase() != other.phase() && (step.phase().early() || other.phase().early());
    return apart
        ? isInLaterPhase(step, other)
        : names(step.after(), other) || names(other.before(), step);
  }

  private static boolean names(List<String> list, StepSpec<?> step) {
    return list.contains(step.id()) || list.contains(step.module());
  }

  private Mistake conflict(String problem) {
    return new Mistake(line, problem, "Leave one of their modules out, or fix its bundle.");
  }
}
