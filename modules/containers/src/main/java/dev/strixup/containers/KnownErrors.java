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
 * Log phrases whose cause is known. One program matches them, and it runs on a node. A supervisor
 * uses it to follow its containers' logs, and a step runs it through this class after a failure.
 */
public final class KnownErrors {
  private static final String KEY = "knownErrors";

  private final List<JsonObject> entries;

  private KnownErrors(List<JsonObject> entries) {
    this.entries = entries;
  }

  /** Returns the known errors of Ray, vLLM and their libraries. */
  public static KnownErrors shared() {
    return beside(KnownErrors.class);
  }

  /** Returns the known errors in the {@code signatures.json} beside a class. */
  public static KnownErrors beside(Class<?> owner) {
    JsonObject file = Json.object(Command.resource(owner, "signatures.json")).orElseThrow();
    return new KnownErrors(Json.list(file, KEY, JsonObject.class));
  }

  /** Returns the Python source of the matching program. */
  public static String program() {
    return Command.resource(KnownErrors.class, "known_errors.py");
  }

  /** Appends other errors, which apply only if none of these matches. */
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

  /**
   * Returns the known cause in a log, or else the given problem with a note that its cause is
   * unknown.
   */
  public Problem explain(Node node, String problem, String log, String whereToLook) {
    return firstIn(node, log)
        .orElse(
            new Problem(
                problem, new Output(1, log, "").tail(), "The cause is not known. " + whereToLook));
  }
}
