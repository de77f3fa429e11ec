package dev.strixup.containers;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Log phrases whose cause is known. One program matches them, on a node: a supervisor follows its
 * containers with it, and a step that has seen a failure runs it through this class.
 */
public final class KnownErrors {
  private static final String KEY = "knownErrors";

  private final List<JsonObject> entries;

  private KnownErrors(List<JsonObject> entries) {
    this.entries = entries;
  }

  /** Those of Ray, vLLM and their libraries. */
  public static KnownErrors shared() {
    return beside(KnownErrors.class);
  }

  /** Those in the {@code signatures.json} beside a class. */
  public static KnownErrors beside(Class<?> owner) {
    JsonObject file = Json.object(Command.resource(owner, "signatures.json")).orElseThrow();
    return new KnownErrors(Json.list(file, KEY, JsonObject.class));
  }

  /** The program, in Python. */
  public static String program() {
    return Command.resource(KnownErrors.class, "known_errors.py");
  }

  /** These, and then others, which count only if none of these matches. */
  public KnownErrors then(KnownErrors others) {
    return new KnownErrors(Stream.concat(entries.stream(), others.entries.stream()).toList());
  }

  /** The file that a supervisor reads. */
  public String json() {
    return JsonWriter.string(Map.of(KEY, entries));
  }

  public Optional<Problem> firstIn(Node node, String log) {
    Command match =
        Command.of("python3", "-Ic", program())
            .withInput(JsonWriter.string(Map.of(KEY, entries, "log", log)));
    return Json.object(node.probe(match).stdout())
        .filter(cause -> cause.has("problem"))
        .map(
            cause ->
                new Problem(
                    cause.getString("problem"),
                    cause.getString("evidence").strip(),
                    cause.getString("remedy")));
  }

  /** The known cause in a log, else the given problem with the word that its cause is not known. */
  public Problem explain(Node node, String problem, String log, String whereToLook) {
    return firstIn(node, log)
        .orElse(
            new Problem(
                problem, new Output(1, log, "").tail(), "The cause is not known. " + whereToLook));
  }
}
