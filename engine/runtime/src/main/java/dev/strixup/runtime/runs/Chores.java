package dev.strixup.runtime.runs;

import dev.strixup.runtime.cluster.Chore;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.TeardownKind;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Makes the manifests of the runs that have a {@link Chore}. */
public final class Chores {
  private Chores() {}

  /** The stop comes after the preflight, so a cluster that could not come up again serves on. */
  public static Applied restart(Applied bringUp, Map<String, ModuleContents> modules) {
    Predicate<String> changes =
        id ->
            Optional.ofNullable(modules.get(Cluster.moduleOf(id)))
                .flatMap(module -> module.step(id))
                .filter(step -> step.spec().phase().early())
                .isEmpty();
    Cluster manifest =
        NextRun.withTeardown(
            bringUp.manifest(), TeardownKind.RESTART, List.of(bringUp.cluster()), changes);
    return bringUp.with(manifest.doing(Chore.of(Chore.Kind.RESTART)));
  }

  /** The reboots come first, since they may cure what a preflight step would park on. */
  public static Applied reboot(Applied bringUp, Map<String, String> boots) {
    Cluster manifest = bringUp.manifest();
    String id = Chore.Kind.REBOOT.id();
    List<Integer> all = IntStream.range(0, manifest.nodes().size()).boxed().toList();
    List<Plan.Entry> steps =
        new ArrayList<>(List.of(new Plan.Entry(id, all, List.of(), List.of())));
    for (Plan.Entry step : manifest.steps()) {
      List<String> after = step.after().isEmpty() ? List.of(id) : step.after();
      steps.add(new Plan.Entry(step.id(), step.nodes(), after, step.sources()));
    }
    Chore chore = Chore.endingBoots(Chore.Kind.REBOOT, boots);
    return bringUp.with(manifest.with(steps, manifest.teardowns()).doing(chore));
  }

  public static Applied mend(Applied bringUp) {
    return bringUp.with(bringUp.manifest().doing(Chore.of(Chore.Kind.MEND)));
  }

  public static Applied powerOff(Applied down, Map<String, String> boots) {
    return down.with(endingWith(down.manifest(), Chore.endingBoots(Chore.Kind.POWER_OFF, boots)));
  }

  /** It changes no state, and so leaves no {@link Applied}. */
  public static Cluster prune(Cluster file, List<Cluster> spared, List<Cluster> former) {
    Chore chore = new Chore(Chore.Kind.PRUNE, Map.of(), withoutSteps(spared), withoutSteps(former));
    return endingWith(file.with(List.of(), Map.of()), chore);
  }

  private static List<Cluster> withoutSteps(List<Cluster> states) {
    return states.stream().map(state -> state.with(List.of(), Map.of())).toList();
  }

  /** One call does it for all nodes. */
  private static Cluster endingWith(Cluster manifest, Chore chore) {
    List<Plan.Entry> steps = new ArrayList<>(manifest.steps());
    List<String> after = steps.stream().map(Plan.Entry::id).toList();
    steps.add(new Plan.Entry(chore.kind().id(), List.of(0), after, List.of()));
    return manifest.with(steps, manifest.teardowns()).doing(chore);
  }
}
