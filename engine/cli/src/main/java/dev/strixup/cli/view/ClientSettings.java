package dev.strixup.cli.view;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.ModelServer;
import dev.strixup.runtime.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What to paste so that one client uses the API. Each client has a template, whose first paragraph
 * holds the instructions. A template's line is left out if one of its values is not known.
 */
public record ClientSettings(String name, String instructions, String settings) {
  public static final List<String> NAMES =
      List.of("curl", "openai", "claude-code", "codex", "opencode", "open-webui");

  private static final String KEY_VARIABLE = "STRIXUP_API_KEY";
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  /**
   * The cluster ends requests that wait too long or hang, so clients do not have to. This timeout
   * covers the longest configurable wait (a day), plus an hour for the prompt.
   */
  private static final Duration TIMEOUT = Duration.ofHours(25);

  /** Agents reserve this many tokens for the answer, which is too many for a small context. */
  private static final int USUAL_OUTPUT = 32_000;

  /** {@code origin} is the API's address without a path. */
  public static ClientSettings of(String name, String origin, ModelServer.Endpoint api) {
    String[] template =
        Command.resource(ClientSettings.class, "clients/" + name + ".txt").split("\n\n", 2);
    String keyAdvice = api.needsKey() ? "Export your key as " + KEY_VARIABLE + ". " : "";
    return new ClientSettings(
        name, keyAdvice + template[0], fill(template[1], values(origin, api)));
  }

  private static Map<String, String> values(String origin, ModelServer.Endpoint api) {
    Map<String, String> values = new HashMap<>();
    values.put("origin", origin);
    values.put("model", escaped(api.model()));
    values.put("shellModel", Command.of(api.model()).toString());
    values.put("seconds", Long.toString(TIMEOUT.toSeconds()));
    values.put("millis", Long.toString(TIMEOUT.toMillis()));
    if (api.needsKey()) {
      values.put("keyVariable", KEY_VARIABLE);
    }
    if (api.context() > 0) {
      values.put("context", Integer.toString(api.context()));
      values.put("output", Integer.toString(Math.min(USUAL_OUTPUT, api.context() / 4)));
    }
    return values;
  }

  private static String fill(String template, Map<String, String> values) {
    return template
        .lines()
        .map(SLOT::matcher)
        .filter(line -> line.results().allMatch(slot -> values.containsKey(slot.group(1))))
        .map(line -> line.replaceAll(slot -> Matcher.quoteReplacement(values.get(slot.group(1)))))
        .collect(joining("\n"));
  }

  /**
   * Escapes text for use inside a JSON string, which TOML and Python read the same way. It also
   * escapes apostrophes, which would end a shell's quotes, and opening braces, because OpenCode
   * would expand {@code {file:PATH}}.
   */
  private static String escaped(String text) {
    String quoted = Json.write(text);
    return quoted.substring(1, quoted.length() - 1).replace("'", "\\u0027").replace("{", "\\u007b");
  }
}
