package dev.strixup.runtime.settings;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A part of a YAML document. Every scalar is text until a setting's type says otherwise, so {@code
 * 4.90} is not 4.9 and {@code no} is a name.
 */
public sealed interface Value {
  /** The line number, starting at 1, or 0 for a value that did not come from a file. */
  int line();

  /** A scalar. */
  record Text(String text, int line) implements Value {}

  /** A sequence. */
  record Items(List<Value> items, int line) implements Value {}

  /** A mapping, in the order of the file. */
  record Fields(List<Field> fields, int line) implements Value {
    /** The field of a setting's key, however it is spelt. */
    public Optional<Field> find(String key) {
      return fields.stream().filter(field -> Keys.same(field.key(), key)).findFirst();
    }
  }

  /** A key with nothing after it. */
  record Nothing(int line) implements Value {}

  /** One entry of a mapping. */
  record Field(String key, int line, Value value) {}

  /**
   * Converts the value to strings, lists and maps, suitable for JSON. Keys without a value are
   * omitted.
   */
  default Object plain() {
    if (this instanceof Text text) {
      return text.text();
    }
    if (this instanceof Items list) {
      return list.items().stream().map(Value::plain).toList();
    }
    Map<String, Object> map = new LinkedHashMap<>();
    if (this instanceof Fields mapping) {
      mapping.fields().stream()
          .filter(field -> !(field.value() instanceof Nothing))
          .forEach(field -> map.put(field.key(), field.value().plain()));
    }
    return map;
  }

  /** The reverse of {@link #plain}. */
  static Value of(Object plain) {
    if (plain instanceof List<?> list) {
      return new Items(list.stream().map(Value::of).toList(), 0);
    }
    if (plain instanceof Map<?, ?> map) {
      return new Fields(
          map.entrySet().stream()
              .map(entry -> new Field(entry.getKey().toString(), 0, of(entry.getValue())))
              .toList(),
          0);
    }
    return new Text(plain.toString(), 0);
  }
}
