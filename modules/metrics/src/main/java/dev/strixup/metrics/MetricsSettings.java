package dev.strixup.metrics;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Setting;
import java.util.List;

/** The section {@code metrics}. */
public record MetricsSettings(
    @Setting(
            value =
                "127.0.0.1, or 0.0.0.0 to open the port in the firewall. Whoever reaches it can then"
                    + " read the metrics, with no key.",
            byDefault = "127.0.0.1")
        String listen,
    @Setting(value = "node_exporter's port on every node.", byDefault = "9100") int port) {
  static final String LOOPBACK = "127.0.0.1";
  private static final String EVERYWHERE = "0.0.0.0";

  public MetricsSettings {
    if (!List.of(LOOPBACK, EVERYWHERE).contains(listen)) {
      throw new InvalidSetting(
          "listen",
          "\"" + listen + "\" is not an address that every node has",
          "Write 0.0.0.0 to allow scraping from other machines, or leave it out.");
    }
    if (port < 1024 || port > 65535) {
      throw new InvalidSetting(
          "port", "node_exporter cannot listen on port " + port, "Choose one from 1024 to 65535.");
    }
  }

  boolean isOpen() {
    return listen.equals(EVERYWHERE);
  }
}
