package dev.strixup.runtime.worker;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Step;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.ssh.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Borrows a step from its bundle for one attempt, so that a fixed JAR takes effect even during a
 * long wait.
 */
final class LeasedStep {
  private LeasedStep() {}

  /**
   * Calls the step. Every failure becomes a finding, except a lost connection or a refused login.
   */
  static Finding ask(
      Bundles bundles, Cluster cluster, CallReport report, Function<Step<?>, Finding> question) {
    String module = Cluster.moduleOf(report.step());
    Optional<Revision> leased = bundles.lease(module);
    if (leased.isEmpty()) {
      return Finding.needsOperator(
          "The bundle " + module + " is not installed",
          "",
          "Install it with strixup bundles install JAR. strixup bundles list shows refused files.");
    }
    try (Revision revision = leased.get()) {
      report.answeredBy(revision);
      Optional<Step<?>> step = revision.contents().step(report.step());
      if (step.isEmpty() && !EarlierPlans.lackedBy(cluster, module).isEmpty()) {
        return EarlierPlans.askInstead(bundles, cluster, module, question);
      }
      if (step.isEmpty()) {
        return Finding.needsOperator(
            "The bundle " + revision + " has no such step", "", "Run strixup apply to plan again.");
      }
      return question.apply(step.get());
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError thrown) {
      Throwable cause = StepErrors.unwrap(thrown);
      if (cause instanceof ConnectionLost || cause instanceof Refusal) {
        throw (RuntimeException) cause;
      }
      return new Finding.NeedsOperator(List.of(StepErrors.explain(thrown, module)));
    }
  }
}
