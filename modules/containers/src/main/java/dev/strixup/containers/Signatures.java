package dev.strixup.containers;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Json;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Log phrases of Ray, vLLM and their libraries whose cause is known. The data lists causes before
 * their consequences, so the first entry that matches wins.
 */
public final class Signatures {
  private Signatures() {}

  /** The data. Java and Python read its patterns alike. */
  public static String json() {
    return Command.resource(Signatures.class, "signatures.json");
  }

  public static Optional<Problem> firstIn(String log) {
    for (JsonObject known :
        Json.list(Json.object(json()).orElseThrow(), "signatures", JsonObject.class)) {
      Optional<String> line =
          log.lines().filter(Pattern.compile(known.getString("pattern")).asPredicate()).findFirst();
      if (line.isPresent()) {
        return Optional.of(
            new Problem(known.getString("problem"), line.get().strip(), known.getString("remedy")));
      }
    }
    return Optional.empty();
  }
}
