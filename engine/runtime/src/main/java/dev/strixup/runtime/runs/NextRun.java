package dev.strixup.runtime.runs;

import static java.util.stream.Collectors.toSet;

import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.TeardownKind;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes a run's manifest from the cluster file and from what was applied before. */
public final class NextRun {
  private final Cluster file;
  private final List<Cluster> standing;
  private final List<Cluster> touched;

  public NextRun(Home home, Cluster file, Optional<Applied> record) {
    this.file = file;
    Optional<Applied> before = record.filter(last -> last.sharesANodeWith(file));
    Set<String> moved = before.map(last -> takenByOthers(home, last)).orElse(Set.of());
    standing =
        unwanted(
            before.map(Applied::standing).orElse(List.of()),
            (step, node) -> listed(node) || !moved.contains(node.login()));
    touched =
        unwanted(before.map(Applied::touched).orElse(List.of()), (step, node) -> listed(node));
  }

  /** The file's steps, and the stop of whatever it has dropped. */
  public Applied apply(Map<String, ModuleContents> modules) {
    Set<String> early = steps(modules, step -> step.phase().early());
    Set<String> displacing = steps(modules, StepSpec::displaces);
    BiPredicate<String, Cluster.Member> ofModule = (step, node) -> listed(node);
    Predicate<String> changing = step -> !early.contains(step);
    Cluster manifest =
        withTeardown(
            file,
            TeardownKind.DROPPED_MODULES,
            unwanted(standing, ofModule),
            displacing.isEmpty() ? changing : displacing::contains);
    return record(
        withTeardown(
            manifest, TeardownKind.DROPPED_NODES, unwanted(standing, ofModule.negate()), changing));
  }

  /** A purge also takes what modules left that were dropped, and stopped, long ago. */
  public Applied down(TeardownKind kind) {
    List<Cluster> all = new ArrayList<>(List.of(file));
    all.addAll(kind == TeardownKind.PURGE ? touched : List.of());
    all.addAll(standing);
    return record(
        file.with(
            List.of(entry(kind, List.of())), Map.of(kind.id(), all.stream().distinct().toList())));
  }

  private Applied record(Cluster manifest) {
    List<Cluster> all = Stream.concat(Stream.of(file), touched.stream()).toList();
    return new Applied(manifest, all, System.currentTimeMillis(), false);
  }

  /** It takes the place in the order of the first step that must wait for it. */
  static Cluster withTeardown(
      Cluster manifest, TeardownKind kind, List<Cluster> formers, Predicate<String> waits) {
    if (formers.isEmpty()) {
      return manifest;
    }
    List<Plan.Entry> steps = new ArrayList<>();
    boolean placed = false;
    for (Plan.Entry step : manifest.steps()) {
      if (waits.test(step.id())) {
        if (!placed) {
          steps.add(entry(kind, step.after()));
          placed = true;
        }
        List<String> after = Stream.concat(step.after().stream(), Stream.of(kind.id())).toList();
        steps.add(new Plan.Entry(step.id(), step.nodes(), after, step.sources()));
      } else {
        steps.add(step);
      }
    }
    if (!placed) {
      steps.add(entry(kind, steps.stream().map(Plan.Entry::id).toList()));
    }
    Map<String, List<Cluster>> teardowns = new HashMap<>(manifest.teardowns());
    teardowns.put(kind.id(), formers);
    return manifest.with(steps, teardowns);
  }

  private static Plan.Entry entry(TeardownKind kind, List<String> after) {
    return new Plan.Entry(kind.id(), List.of(0), after, List.of());
  }

  /**
   * Each cluster with only those of its steps and nodes that the file lacks and the test passes.
   */
  private List<Cluster> unwanted(List<Cluster> formers, BiPredicate<String, Cluster.Member> test) {
    return formers.stream()
        .map(former -> unwanted(former, test))
        .filter(former -> !former.steps().isEmpty())
        .distinct()
        .toList();
  }

  private Cluster unwanted(Cluster former, BiPredicate<String, Cluster.Member> test) {
    List<Plan.Entry> steps = new ArrayList<>();
    for (Plan.Entry step : former.steps()) {
      Predicate<Cluster.Member> gone =
          node -> !wanted(step.id(), node) && test.test(step.id(), node);
      List<Integer> nodes =
          step.nodes().stream().filter(node -> gone.test(former.nodes().get(node))).toList();
      if (!nodes.isEmpty() && !Cluster.moduleOf(step.id()).isEmpty()) {
        steps.add(new Plan.Entry(step.id(), nodes, List.of(), List.of()));
      }
    }
    return former
        .with(steps, Map.of())
        .on(former.nodes().stream().map(node -> asListed(node).orElse(node)).toList());
  }

  /**
   * A module sees to its own nodes: its steps may share a service, as a head's and a worker's do.
   */
  private boolean wanted(String step, Cluster.Member node) {
    return listed(node) && file.sections().containsKey(Cluster.moduleOf(step));
  }

  private boolean listed(Cluster.Member node) {
    return asListed(node).isPresent();
  }

  private Optional<Cluster.Member> asListed(Cluster.Member node) {
    return file.nodes().stream().filter(now -> now.login().equals(node.login())).findFirst();
  }

  private Set<String> steps(Map<String, ModuleContents> modules, Predicate<StepSpec<?>> test) {
    return modules.entrySet().stream()
        .filter(module -> file.sections().containsKey(module.getKey()))
        .flatMap(module -> module.getValue().steps().stream())
        .<StepSpec<?>>map(Step::spec)
        .filter(test)
        .map(StepSpec::id)
        .collect(toSet());
  }

  /**
   * What runs on another cluster's node is that cluster's. An older record of the same nodes is
   * only this cluster under its former name.
   */
  private Set<String> takenByOthers(Home home, Applied last) {
    return Applied.all(home).stream()
        .filter(other -> !other.manifest().name().equals(file.name()) && !other.takenDown())
        .filter(other -> other.at() > last.at() || !other.sharesANodeWith(file))
        .flatMap(other -> other.cluster().nodes().stream())
        .map(Cluster.Member::login)
        .collect(toSet());
  }
}
