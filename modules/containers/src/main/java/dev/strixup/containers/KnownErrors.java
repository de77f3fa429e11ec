package dev.strixup.containers;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Json;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Log phrases of Ray, vLLM and their libraries whose cause is known. The data lists causes before
 * their consequences, so the first entry that matches wins. A phrase that a healthy start may log
 * too counts only until a line matches the entry's {@code unless}.
 */
public final class KnownErrors {
  private KnownErrors() {}

  /** The data. Java and Python read its patterns alike. */
  public static String json() {
    return Command.resource(KnownErrors.class, "signatures.json");
  }

  public static Optional<Problem> firstIn(String log) {
    return firstIn(json(), log);
  }

  /** The same by another program's phrases, in the same form. */
  public static Optional<Problem> firstIn(String json, String log) {
    for (JsonObject known :
        Json.list(Json.object(json).orElseThrow(), "signatures", JsonObject.class)) {
      Optional<String> line = standing(known, log);
      if (line.isPresent()) {
        return Optional.of(
            new Problem(known.getString("problem"), line.get().strip(), known.getString("remedy")));
      }
    }
    return Optional.empty();
  }

  /** The known cause in a log, else the given problem with the word that its cause is not known. */
  public static Problem explain(String problem, String log, String whereToLook) {
    return firstIn(log)
        .orElse(
            new Problem(
                problem, new Output(1, log, "").tail(), "The cause is not known. " + whereToLook));
  }

  private static Optional<String> standing(JsonObject known, String log) {
    Pattern pattern = Pattern.compile(known.getString("pattern"));
    Pattern unless = Pattern.compile(known.getString("unless", "(?!)"));
    Optional<String> found = Optional.empty();
    for (String line : log.lines().toList()) {
      if (unless.matcher(line).find()) {
        found = Optional.empty();
      } else if (found.isEmpty() && pattern.matcher(line).find()) {
        found = Optional.of(line);
      }
    }
    return found;
  }
}
