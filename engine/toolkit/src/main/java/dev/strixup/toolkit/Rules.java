package dev.strixup.toolkit;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.strixup.api.Command;
import java.util.List;

/** An object in a JSON file of rules inside a bundle. A missing field is an error. */
public final class Rules {
  private final String file;
  private final JsonObject fields;

  private Rules(String file, JsonObject fields) {
    this.file = file;
    this.fields = fields;
  }

  public static Rules load(Class<?> owner, String name) {
    try {
      return new Rules(name, JsonParser.object().from(Command.resource(owner, name)));
    } catch (JsonParserException e) {
      throw new IllegalStateException(name + " is not a JSON object", e);
    }
  }

  public String text(String key) {
    return field(key, String.class);
  }

  public double number(String key) {
    return field(key, Number.class).doubleValue();
  }

  public List<String> texts(String key) {
    return list(key).stream().map(String.class::cast).toList();
  }

  public Rules object(String key) {
    return new Rules(file, field(key, JsonObject.class));
  }

  public List<Rules> objects(String key) {
    return list(key).stream().map(item -> new Rules(file, (JsonObject) item)).toList();
  }

  private List<?> list(String key) {
    return field(key, List.class);
  }

  private <T> T field(String key, Class<T> type) {
    Object value = fields.get(key);
    if (value == null || !type.isInstance(value)) {
      throw new IllegalStateException(file + " lacks the " + type.getSimpleName() + " " + key);
    }
    return type.cast(value);
  }
}
