package dev.strixup.ray;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Setting;
import dev.strixup.containers.Variables;
import java.util.Map;

/** The section {@code ray}. */
public record RaySettings(
    @Setting(value = "The head's port on the fabric.", byDefault = "6379") int port,
    @Setting("Environment variables for Ray on every node, and for the vLLM that runs on it.")
        Map<String, String> env) {
  public RaySettings {
    if (port < 1024 || port > 65535) {
      throw new InvalidSetting(
          "port", "Ray cannot listen on port " + port, "Choose one from 1024 to 65535.");
    }
    env = Variables.checked(env);
  }
}
