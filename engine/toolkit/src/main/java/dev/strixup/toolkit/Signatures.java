package dev.strixup.toolkit;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Log phrases of Ray, vLLM and their libraries whose cause is known. The data lists causes before
 * their consequences, so the first entry that matches wins.
 */
public final class Signatures {
  private Signatures() {}

  /** Objects with a {@code pattern} that Java and Python read alike, a problem and a remedy. */
  public static List<JsonObject> all() {
    JsonObject data =
        Json.object(Command.resource(Signatures.class, "signatures.json")).orElseThrow();
    return Json.list(data, "signatures", JsonObject.class);
  }

  public static Optional<Problem> firstIn(String log) {
    for (JsonObject known : all()) {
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
