package dev.strixup.container;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.containers.KnownErrors;
import dev.strixup.serving.proof.CompletionProof;
import dev.strixup.serving.proof.ModelAnswer;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Checklist;
import java.util.List;
import java.util.function.UnaryOperator;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the server gives a sensible answer to a request that suits its task, and reports the
 * model's name.
 */
@Component(service = Step.class)
public final class ProveAnswer implements Step<ContainerSettings> {
  /** The proof's field that holds the name which the server accepted in {@code model}. */
  static final String ACCEPTED_NAME = "acceptedName";

  @Override
  public StepSpec<ContainerSettings> spec() {
    return StepSpec.of("container.ready", ContainerSettings.class)
        .on(Targets.HEAD)
        .after("container.service", "gateway.service")
        .before("gateway.ready")
        .needs(Container.IMAGE, Container.STORED)
        .checks(Supervisor.ANSWER_CHECK)
        .concludes()
        .build();
  }

  @Override
  public Finding inspect(Inspection<ContainerSettings> inspection) {
    List<Node> members = List.of(inspection.head());
    // Only a repair sends a new request, because a request may evict a conversation from the
    // server's cache.
    CompletionProof proof =
        new CompletionProof(
            inspection.settings().supervisor(),
            "the container",
            members,
            KnownErrors.beside(ProveAnswer.class),
            inspection.repairing(),
            UnaryOperator.identity());
    return ContainerFailure.explain(
        inspection,
        members,
        () -> proof.inspect((report, answer) -> judge(inspection, report, answer)));
  }

  private static Finding judge(
      Inspection<ContainerSettings> inspection, SupervisorReport report, ModelAnswer answer) {
    String accepted = answer.fields().getString(ACCEPTED_NAME, "");
    String asked = inspection.settings().servedName().orElse(accepted);
    Checklist checks = new Checklist(inspection);
    answer.check(checks);
    checks.note(
        "%s (%s) is proven on %s%s"
            .formatted(
                asked,
                inspection.settings().image(),
                inspection.head().name(),
                report.onDemand() ? ", and loads on demand" : ""));
    if (!asked.equals(accepted)) {
      String route = inspection.settings().scope().isPresent() ? "/upstream/" + asked : "";
      checks.warn(
          new Problem(
              "The server refuses requests for the model " + asked,
              "It answers to the name " + accepted,
              "Set the name %s with the server's own option. Until then, clients must ask for %s at %s/v1."
                  .formatted(asked, accepted, route)));
    }
    Finding finding = checks.finding();
    return finding instanceof Finding.Satisfied && !report.onDemand() && !report.open()
        ? Finding.waiting("Waiting for the supervisor to check the answers again")
        : finding;
  }
}
