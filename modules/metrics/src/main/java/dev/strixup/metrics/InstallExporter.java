package dev.strixup.metrics;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.HeldPackage;
import dev.strixup.toolkit.Packages;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** The distribution's node_exporter is installed, and its own service does not run. */
@Component(service = Step.class)
public final class InstallExporter implements Step<MetricsSettings> {
  static final HeldPackage PACKAGE =
      new HeldPackage(
          "node-exporter",
          "prometheus-node-exporter.service",
          List.of("/usr/bin/prometheus-node-exporter", "/usr/bin/node_exporter"));
  private static final String PACKAGE_TOOL = "host.package-tool";

  @Override
  public StepSpec<MetricsSettings> spec() {
    return StepSpec.of("metrics.package", MetricsSettings.class)
        .after("host.packages")
        .needs(PACKAGE_TOOL)
        .may("Install node_exporter")
        .build();
  }

  @Override
  public Finding inspect(Inspection<MetricsSettings> inspection) {
    Packages packages = Packages.named(inspection.fact(PACKAGE_TOOL));
    return PACKAGE.inspect(inspection.node(), packages, words(packages));
  }

  @Override
  public Removal removal(Inspection<MetricsSettings> inspection, Removal.Depth depth) {
    return PACKAGE.removal(inspection.node(), depth);
  }

  /** Skips Debian's recommended packages, which run IPMI and SMART tools as root on timers. */
  private static List<String> words(Packages packages) {
    return switch (packages) {
      case APT -> List.of("--no-install-recommends", "prometheus-node-exporter");
      case DNF -> List.of("node-exporter");
    };
  }
}
