package dev.strixup.network.node;

import dev.strixup.api.Command;
import dev.strixup.toolkit.Fields;

/**
 * The state of a system service. A service that is queued at boot also counts as {@code starting}.
 */
public record UnitState(boolean installed, boolean active, boolean starting, boolean enabled) {
  public static Command query(String... units) {
    return Command.of("systemctl", "show", "--property=LoadState,ActiveState,UnitFileState,Job")
        .with(units);
  }

  public static UnitState parse(String text) {
    Fields fields = Fields.parse(text, '=');
    return new UnitState(
        fields.get("LoadState").equals("loaded"),
        fields.get("ActiveState").equals("active"),
        fields.number("Job").orElse(0) > 0,
        fields.get("UnitFileState").matches("enabled|generated"));
  }

  @Override
  public String toString() {
    if (active) {
      return enabled ? "running" : "running but not enabled";
    }
    return installed ? "not running" : "not installed";
  }
}
