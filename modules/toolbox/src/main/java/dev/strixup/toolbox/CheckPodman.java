package dev.strixup.toolbox;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that podman can start a container, so that no service is stopped while podman is broken.
 * {@link SizeImage} has tried to start one, and passes a failure on in its facts.
 */
@Component(service = Step.class)
public final class CheckPodman implements Step<ToolboxSettings> {
  /**
   * The steps that fetch the image need this fact, and those that run containers need the image.
   */
  static final String WORKS = "toolbox.podman-works";

  static final String PROBLEM = "toolbox.podman-problem";
  static final String EVIDENCE = "toolbox.podman-evidence";
  static final String REMEDY = "toolbox.podman-remedy";

  @Override
  public StepSpec<ToolboxSettings> spec() {
    return StepSpec.of("toolbox.podman", ToolboxSettings.class)
        .preflight()
        .needs(CheckLogin.ROOTLESS, PROBLEM, EVIDENCE, REMEDY)
        .gives(WORKS)
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    return inspection
        .findFact(inspection.node(), PROBLEM)
        .<Finding>map(
            problem ->
                Finding.needsOperator(problem, inspection.fact(EVIDENCE), inspection.fact(REMEDY)))
        .orElse(Finding.satisfied().fact(WORKS, "true"));
  }

  static Finding.Satisfied withProblem(Finding.Satisfied finding, Problem problem) {
    return finding
        .fact(PROBLEM, problem.problem())
        .fact(EVIDENCE, problem.evidence())
        .fact(REMEDY, problem.remedy());
  }
}
