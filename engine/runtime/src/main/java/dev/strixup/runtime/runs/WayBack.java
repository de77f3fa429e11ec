package dev.strixup.runtime.runs;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Secret;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.StoredProblem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Checks, before a run stops anything, that the last good state could be restored. */
record WayBack(ClusterAccess access, Map<String, ModuleContents> modules, Cluster goal) {

  /** Describes a secret or a node that the last good state needs and that is unavailable. */
  Optional<String> missing(Cluster good) {
    List<Secret> secrets = new StoredCluster(good).secrets(modules);
    for (Secret secret : secrets) {
      if (!good.mayRead(secret) || access.handover().find(secret).isEmpty()) {
        String why = good.mayRead(secret) ? "is missing" : "no cluster file on this computer names";
        return Optional.of("it needs the secret in " + secret.reference() + ", which " + why);
      }
    }
    for (Cluster.Member node : good.nodes()) {
      try {
        if (!goal.nodes().contains(node)) {
          access.connect(node);
        }
      } catch (ConnectionLost | Refusal away) {
        return Optional.of("it needs " + node.name() + ", which is out of reach");
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the last good state's first failing preflight check, such as one for a model file that
   * has been moved. If the settings are unchanged, the run's own preflight makes those checks.
   */
  Optional<String> failedCheck(Cluster good) {
    if (new Difference(good, goal).none()) {
      return Optional.empty();
    }
    Predicate<String> early = ModuleContents.whose(modules, step -> step.phase().early());
    Cluster checks =
        good.with(good.steps().stream().filter(step -> early.test(step.id())).toList());
    return DryRun.of(access.to(checks), modules, DryRun.Reach.AS_A_RUN, Set.of()).stream()
        .flatMap(
            inspected ->
                inspected.finding().orElse(null) instanceof Finding.NeedsOperator failed
                    ? failed.problems().stream()
                        .map(it -> StoredProblems.at(inspected.node(), inspected.step(), it))
                    : Stream.<StoredProblem>of())
        .findFirst()
        .map(problem -> access.secrets().redact(problem.headline()));
  }
}
