package dev.strixup.metrics;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import java.util.ArrayList;
import java.util.List;

/** The scrape configuration for prometheus.yml. */
final class ScrapeConfig {
  private ScrapeConfig() {}

  static String of(Inspection<MetricsSettings> inspection) {
    MetricsSettings settings = inspection.settings();
    List<String> lines = new ArrayList<>();
    if (settings.isOpen()) {
      lines.add("For prometheus.yml:");
    } else {
      lines.add("The metrics are closed to other machines;");
      lines.add("metrics.listen: 0.0.0.0 opens them. For a Prometheus on this node:");
    }
    lines.add("scrape_configs:");
    lines.add("  - job_name: " + quoted("strixup-" + inspection.clusterName()));
    lines.add("    static_configs:");
    for (Node node : settings.isOpen() ? inspection.nodes() : List.of(inspection.node())) {
      lines.add("      - targets: [%s]".formatted(quoted(new Exporter(node, settings).target())));
      lines.add(
          "        labels: {cluster: %s, node: %s}"
              .formatted(quoted(inspection.clusterName()), quoted(node.name())));
    }
    return String.join("\n", lines);
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
