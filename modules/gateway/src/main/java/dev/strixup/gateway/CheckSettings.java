package dev.strixup.gateway;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Listeners;
import org.osgi.service.component.annotations.Component;

/** Checks that the gateway will be able to listen, and that its secrets can be read. */
@Component(service = Step.class)
public final class CheckSettings extends GatewayStep {
  private static final String CHECK = "port";

  @Override
  public StepSpec<GatewaySettings> spec() {
    return step("preflight").preflight().checks(CHECK).build();
  }

  @Override
  Finding examine(Inspection<GatewaySettings> inspection) {
    GatewaySettings settings = inspection.settings();
    Checklist checks = new Checklist(inspection);
    if (!inspection.repairing()) {
      try {
        Credentials.of(inspection);
      } catch (StepFailure failure) {
        checks.fail(failure.problem());
      }
    }
    Listeners.inTheWay(
            inspection.node(), settings.listen(), settings.port(), ", or change gateway.port")
        .ifPresent(problem -> checks.fail(CHECK, problem));
    return checks.finding();
  }
}
