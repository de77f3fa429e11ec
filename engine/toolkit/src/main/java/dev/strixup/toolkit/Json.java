package dev.strixup.toolkit;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.util.List;
import java.util.Optional;

/** Reads JSON that a node printed, which may be anything. */
public final class Json {
  private Json() {}

  public static Optional<JsonObject> object(String text) {
    try {
      return Optional.ofNullable(JsonParser.object().from(text));
    } catch (JsonParserException e) {
      return Optional.empty();
    }
  }

  /** The object that follows a label on the last such line of a log. */
  public static Optional<JsonObject> after(String label, String log) {
    return log.lines()
        .filter(line -> line.startsWith(label))
        .reduce((first, second) -> second)
        .flatMap(line -> object(line.substring(label.length())));
  }

  /** The members of an array that are of one type; none if the key holds no array. */
  public static <T> List<T> list(JsonObject object, String key, Class<T> type) {
    return object.get(key) instanceof List<?> items
        ? items.stream().filter(type::isInstance).map(type::cast).toList()
        : List.of();
  }
}
