package dev.strixup.containers;

import dev.strixup.api.InvalidSetting;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks the environment variables that a user gives to a service. */
public final class Variables {
  private static final Set<String> SECRETS =
      Set.of("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "VLLM_API_KEY", "RAY_AUTH_TOKEN");

  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i).*PASSW(OR)?D|(.*_)?(SECRET|TOKEN|(API|ACCESS|SECRET)_?KEY)");

  /** Switches, numbers and paths have such names too. */
  private static final Pattern HARMLESS_VALUE = Pattern.compile("(?i)-?\\d{0,7}|true|false|/.*");

  /** A URL with a password, or a header with a token. */
  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i)://[^/@\\s:]*:[^/\\s]+@|(\\bBearer|(^|[:=] ?)Basic)( |%20)\\S");

  private Variables() {}

  /** Returns a copy of the setting {@code env}, or refuses it. */
  public static Map<String, String> checked(Map<String, String> variables) {
    requireNames("env", variables.keySet());
    return Map.copyOf(variables);
  }

  /**
   * Rejects values that look like secrets, without repeating them in the message. Only a cluster
   * file is checked, so that a state that an earlier release stored with such a value can still be
   * restored.
   */
  public static void refuseSecrets(Map<String, String> variables) {
    variables.forEach(
        (name, value) -> {
          if (CREDENTIAL.matcher(value).find()
              || (SECRET_NAME.matcher(name).matches()
                  && !HARMLESS_VALUE.matcher(value).matches())) {
            throw new InvalidSetting(
                "env." + name,
                "this is a secret, and env shows in argument lists and in the history",
                "Put the value in a file, and write secret-env: {%s: {file: PATH}} in the engine's section."
                    .formatted(name));
          }
        });
  }

  /** Rejects invalid variable names, and the secrets that have settings of their own. */
  public static void requireNames(String key, Set<String> names) {
    for (String name : names) {
      if (!name.matches("[A-Za-z_]\\w*")) {
        throw new InvalidSetting(
            key, "\"" + name + "\" cannot name a variable", "Use letters, digits and _.");
      }
      if (SECRETS.contains(name)) {
        throw new InvalidSetting(
            key,
            name + " is a secret that has a setting of its own",
            "Use hf-token or gateway.keys. Ray's token is made on the head.");
      }
    }
  }
}
