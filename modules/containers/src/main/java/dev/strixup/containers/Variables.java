package dev.strixup.containers;

import dev.strixup.api.InvalidSetting;
import java.util.Map;
import java.util.Set;

/** Checks the environment variables that a user gives to a service. */
public final class Variables {
  private static final Set<String> SECRETS =
      Set.of("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "VLLM_API_KEY", "RAY_AUTH_TOKEN");

  private Variables() {}

  /** Returns a copy of the setting {@code env}, or refuses it. */
  public static Map<String, String> checked(Map<String, String> variables) {
    for (String name : variables.keySet()) {
      if (!name.matches("[A-Za-z_]\\w*")) {
        throw new InvalidSetting(
            "env", "\"" + name + "\" cannot name a variable", "Use letters, digits and _.");
      }
      if (SECRETS.contains(name)) {
        throw new InvalidSetting(
            "env",
            name + " is a secret, and variables show in argument lists",
            "Use vllm.hf-token or vllm.api-key. Ray's token is made on the head.");
      }
    }
    return Map.copyOf(variables);
  }
}
