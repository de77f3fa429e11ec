package dev.strixup.runtime.worker;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Finding;
import dev.strixup.api.Step;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Requirement;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.workflows.Plan;
import java.util.List;
import java.util.function.Function;

/**
 * Finishes the plans of strixup 0.1.0, in which no module required another. Such a plan names a
 * step whose work has since moved to the required module, so that module's steps run in its place.
 */
final class EarlierPlans {
  private EarlierPlans() {}

  /**
   * Adds this release's module requirements, so that the required modules' steps find their
   * settings.
   */
  static ClusterAccess complete(ClusterAccess access, Bundles bundles) {
    Cluster cluster = access.cluster();
    if (access.manifest().intent() != null) {
      return access;
    }
    List<Requirement> required = bundles.withAll(modules -> Requirement.of(cluster, modules));
    return access.to(access.manifest().with(cluster.requiring(required)));
  }

  /** The modules that this one requires, and that have no step in the plan. */
  static List<String> lackedBy(Cluster cluster, String module) {
    return cluster.required().stream()
        .filter(it -> it.by().equals(module) && !cluster.modules().contains(it.module()))
        .map(Requirement::module)
        .toList();
  }

  /** Runs the required modules' steps in order, stopping at the first that is not satisfied. */
  static Finding askInstead(
      Bundles bundles, Cluster cluster, String module, Function<Step<?>, Finding> question) {
    List<String> lacked = lackedBy(cluster, module);
    return bundles.withAll(
        modules -> {
          Finding finding = Finding.satisfied();
          for (Plan.Entry entry :
              new Difference(cluster, cluster).replanned(modules).orElseThrow().steps()) {
            String owner = Cluster.moduleOf(entry.id());
            if (lacked.contains(owner) && finding instanceof Finding.Satisfied) {
              ModuleContents contents = requireNonNull(modules.get(owner));
              finding = question.apply(contents.step(entry.id()).orElseThrow());
            }
          }
          return finding;
        });
  }
}
