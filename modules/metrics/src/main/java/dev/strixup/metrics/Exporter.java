package dev.strixup.metrics;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.ManagedFile;
import java.util.List;

/** strixup's instance of node_exporter on a node, and the service that writes strixup's series. */
record Exporter(Node node, MetricsSettings settings) {
  static final String UNIT = "strixup-metrics.service";
  static final String SERIES_UNIT = "strixup-metrics-series.service";
  static final String SERIES_PROGRAM = "/usr/local/libexec/strixup-metrics-series";
  static final String UNITS = "/etc/systemd/system/";

  static Command systemctl(String... words) {
    return Command.of("systemctl").with(words).asRoot();
  }

  List<ManagedFile> files(String program, String user) {
    String address = settings.listen() + ":" + settings.port();
    return List.of(
        ManagedFile.system(SERIES_PROGRAM, resource("series.py")),
        ManagedFile.system(
            UNITS + SERIES_UNIT, resource(SERIES_UNIT).formatted(user, SERIES_PROGRAM)),
        ManagedFile.system(UNITS + UNIT, resource(UNIT).formatted(program, address)));
  }

  /** Whether the unit is in the given state, which is "enabled" or "active". */
  boolean is(String state) {
    return node.probe(Command.of("systemctl", "is-" + state, UNIT)).ok();
  }

  /** Scrapes only the textfile collector, because a full scrape puts more load on a busy node. */
  Command scrape() {
    return Command.of("curl", "--disable", "--silent", "--fail", "--globoff", "--noproxy", "*")
        .with("--max-time", "10")
        .with(
            "http://%s:%d/metrics?collect[]=textfile"
                .formatted(MetricsSettings.LOOPBACK, settings.port()));
  }

  /** Looks for one of strixup's series, which another exporter on the same port would not have. */
  boolean answers() {
    return node.probe(scrape()).stdout().contains("\nstrixup_serving ");
  }

  /**
   * Returns the target for Prometheus. It prefers the address that SSH connected to, which is known
   * to be reachable.
   */
  String target() {
    String[] connection = node.probe(Command.of("printenv", "SSH_CONNECTION")).text().split(" ");
    String host =
        connection.length == 4 && connection[2].contains(".") ? connection[2] : node.name();
    return (settings.isOpen() ? host : MetricsSettings.LOOPBACK) + ":" + settings.port();
  }

  private static String resource(String name) {
    return Command.resource(Exporter.class, name);
  }
}
