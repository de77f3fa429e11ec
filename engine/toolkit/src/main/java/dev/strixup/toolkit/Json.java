package dev.strixup.toolkit;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.util.List;
import java.util.Optional;

/** Reads JSON that a node printed, which may be malformed. */
public final class Json {
  private Json() {}

  public static Optional<JsonObject> object(String text) {
    try {
      return Optional.ofNullable(JsonParser.object().from(text));
    } catch (JsonParserException e) {
      return Optional.empty();
    }
  }

  /** Parses the object that follows the label on the last log line that starts with that label. */
  public static Optional<JsonObject> after(String label, String log) {
    return log.lines()
        .filter(line -> line.startsWith(label))
        .reduce((first, second) -> second)
        .flatMap(line -> object(line.substring(label.length())));
  }

  /**
   * The elements of an array that have the given type; empty if the key's value is not an array.
   */
  public static <T> List<T> list(JsonObject object, String key, Class<T> type) {
    return object.get(key) instanceof List<?> items
        ? items.stream().filter(type::isInstance).map(type::cast).toList()
        : List.of();
  }
}
