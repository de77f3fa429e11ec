package dev.strixup.runtime.runs;

import static java.util.function.Predicate.not;

import dev.strixup.api.Scope;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes a manifest from a state, and from what was applied before and is no longer wanted. */
final class Leftovers {
  private final Cluster file;
  private final Map<String, ModuleContents> modules;
  private final List<Cluster> standing;
  private final List<Cluster> touched;

  /**
   * Everything ever applied to the dropped nodes. After a {@code down} they still have their keys.
   */
  private final List<Cluster> departed;

  Leftovers(Cluster file, Optional<Applied> last, Map<String, ModuleContents> modules) {
    this.file = file;
    this.modules = modules;
    standing = unwanted(last.map(Applied::standing).orElse(List.of()), this::listed);
    touched = unwanted(last.map(Applied::touched).orElse(List.of()), this::listed);
    departed =
        unwanted(
            last.stream()
                .flatMap(it -> Stream.concat(it.touched().stream(), it.stopping().stream()))
                .toList(),
            not(this::listed));
  }

  /** Returns a manifest that runs the state's steps and stops whatever the state has dropped. */
  Manifest apply() {
    Predicate<String> displacing = ModuleContents.whose(modules, StepSpec::displaces);
    boolean displaces = file.steps().stream().anyMatch(step -> displacing.test(step.id()));
    return Manifest.of(file)
        .tearingDown(OneOff.DROPPED_MODULES.id(), standing, displaces ? displacing : late())
        .tearingDown(OneOff.DROPPED_NODES.id(), departed, late());
  }

  /** A purge also removes the leftovers of modules that earlier runs dropped and stopped. */
  Manifest down(OneOff kind) {
    List<Cluster> all = new ArrayList<>(List.of(file));
    all.addAll(kind == OneOff.PURGE ? touched : List.of());
    all.addAll(standing);
    all.addAll(departed);
    return Manifest.of(file.with(List.of()))
        .tearingDown(kind.id(), all.stream().distinct().toList(), step -> false);
  }

  Applied applied(Manifest manifest) {
    return new Applied(
        file, manifest.formers(), touched, System.currentTimeMillis(), manifest.takesDown(), false);
  }

  /** Matches the steps that follow the preflight. */
  Predicate<String> late() {
    return not(ModuleContents.whose(modules, step -> step.phase().early()));
  }

  /**
   * Reduces each state to the steps that the file no longer has, on the nodes that pass the test.
   */
  private List<Cluster> unwanted(List<Cluster> formers, Predicate<Cluster.Member> test) {
    return formers.stream()
        .map(former -> unwanted(former, test))
        .filter(former -> !former.steps().isEmpty())
        .distinct()
        .toList();
  }

  private Cluster unwanted(Cluster former, Predicate<Cluster.Member> test) {
    List<Plan.Entry> steps = new ArrayList<>();
    for (Plan.Entry step : former.steps()) {
      Predicate<Cluster.Member> gone = node -> !wanted(former, step.id(), node) && test.test(node);
      List<Integer> nodes =
          step.nodes().stream().filter(node -> gone.test(former.nodes().get(node))).toList();
      if (!nodes.isEmpty() && !step.oneOff()) {
        steps.add(new Plan.Entry(step.id(), nodes, List.of(), List.of()));
      }
    }
    return former
        .with(steps)
        .renamed(former.nodes().stream().map(node -> asListed(node).orElse(node)).toList());
  }

  /**
   * A module that still has a step on the node cleans up there itself, because its steps may share
   * a service, as a head's and a worker's do. Server numbers are compared because a server's
   * services are named after its number.
   */
  private boolean wanted(Cluster former, String step, Cluster.Member node) {
    Optional<Integer> number = former.scopeOf(step).map(Scope::number);
    return file.steps().stream()
        .filter(now -> Cluster.moduleOf(now.id()).equals(Cluster.moduleOf(step)))
        .filter(now -> file.scopeOf(now.id()).map(Scope::number).equals(number))
        .flatMap(now -> now.nodes().stream())
        .map(file.nodes()::get)
        .anyMatch(node::sameLogin);
  }

  private boolean listed(Cluster.Member node) {
    return asListed(node).isPresent();
  }

  private Optional<Cluster.Member> asListed(Cluster.Member node) {
    return file.nodes().stream().filter(node::sameLogin).findFirst();
  }
}
