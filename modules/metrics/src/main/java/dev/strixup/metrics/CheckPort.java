package dev.strixup.metrics;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Listeners;
import org.osgi.service.component.annotations.Component;

/** Checks that no other program listens on node_exporter's port. */
@Component(service = Step.class)
public final class CheckPort implements Step<MetricsSettings> {
  @Override
  public StepSpec<MetricsSettings> spec() {
    return StepSpec.of("metrics.preflight", MetricsSettings.class).preflight().build();
  }

  @Override
  public Finding inspect(Inspection<MetricsSettings> inspection) {
    MetricsSettings settings = inspection.settings();
    Checklist checks = new Checklist(inspection);
    Listeners.inTheWay(
            inspection.node(), settings.listen(), settings.port(), ", or change metrics.port")
        .ifPresent(checks::fail);
    return checks.finding();
  }
}
