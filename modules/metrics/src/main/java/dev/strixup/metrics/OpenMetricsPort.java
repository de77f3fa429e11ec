package dev.strixup.metrics;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.firewall.HostFirewall;
import dev.strixup.toolkit.firewall.Opening;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Opens the metrics port in the firewall if {@code metrics.listen} asks for that, and otherwise
 * keeps it closed.
 */
@Component(service = Step.class)
public final class OpenMetricsPort implements Step<MetricsSettings> {
  private static final HostFirewall.Owner OWNER =
      new HostFirewall.Owner("strixup metrics", NodeFiles.ROOT, "/var/lib/strixup/metrics-port");

  @Override
  public StepSpec<MetricsSettings> spec() {
    // The network module changes the same firewall.
    return StepSpec.of("metrics.port", MetricsSettings.class)
        .after("metrics.service", "network")
        .may("Open the metrics port in the firewall, if metrics.listen asks for that")
        .build();
  }

  @Override
  public Finding inspect(Inspection<MetricsSettings> inspection) {
    MetricsSettings settings = inspection.settings();
    List<Opening> wanted = settings.isOpen() ? List.of(Opening.port(settings.port())) : List.of();
    List<Change> changes = changes(inspection.node(), wanted);
    if (!changes.isEmpty()) {
      return Finding.drift(changes);
    }
    Finding.Satisfied satisfied = Finding.satisfied();
    return inspection.node().isHead() ? satisfied.note(ScrapeConfig.of(inspection)) : satisfied;
  }

  @Override
  public Removal removal(Inspection<MetricsSettings> inspection, Removal.Depth depth) {
    return Removal.of(changes(inspection.node(), List.of()));
  }

  private static List<Change> changes(Node node, List<Opening> wanted) {
    return HostFirewall.on(node, OWNER).stream()
        .flatMap(firewall -> firewall.changes(wanted).stream())
        .toList();
  }
}
