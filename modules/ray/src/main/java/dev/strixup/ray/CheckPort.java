package dev.strixup.ray;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Listeners;
import org.osgi.service.component.annotations.Component;

/** Checks that no other program uses the port of Ray's head. Redis has the same default port. */
@Component(service = Step.class)
public final class CheckPort implements Step<RaySettings> {
  @Override
  public StepSpec<RaySettings> spec() {
    return StepSpec.of("ray.preflight", RaySettings.class).preflight().on(Targets.HEAD).build();
  }

  @Override
  public Finding inspect(Inspection<RaySettings> inspection) {
    Checklist checks = new Checklist(inspection);
    int port = inspection.settings().port();
    Listeners.inTheWay(inspection.node(), Listeners.EVERY_ADDRESS, port, ", or change ray.port")
        .map(problem -> problem.evidence().contains("gcs_server") ? byHand(problem) : problem)
        .ifPresent(checks::fail);
    return checks.finding();
  }

  private static Problem byHand(Problem clash) {
    return new Problem(
        clash.problem(),
        clash.evidence(),
        "The port is used by a Ray that strixup did not start. Run `ray stop` where it"
            + " was started, such as in your toolbox, or change ray.port.");
  }
}
