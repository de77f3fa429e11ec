package dev.strixup.toolkit;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Lines of a name, a separator and a value, as in os-release, meminfo and systemctl's output. */
public final class Fields {
  private final Map<String, String> values = new HashMap<>();

  private Fields() {}

  /**
   * Parses any text. Lines in another format are skipped. If a name repeats, the last value wins.
   */
  public static Fields parse(String text, char separator) {
    Fields fields = new Fields();
    for (String line : text.lines().toList()) {
      int at = line.indexOf(separator);
      if (at > 0) {
        fields.values.put(line.substring(0, at).strip(), unquoted(line.substring(at + 1).strip()));
      }
    }
    return fields;
  }

  /** The value without its quotes; blank if the name is absent. */
  public String get(String name) {
    return values.getOrDefault(name, "");
  }

  /** The integer at the start of the value. */
  public OptionalLong number(String name) {
    String first = get(name).split("\\s", 2)[0];
    return first.matches("\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(first))
        : OptionalLong.empty();
  }

  private static String unquoted(String value) {
    boolean quoted =
        value.length() > 1
            && (value.startsWith("\"") || value.startsWith("'"))
            && value.endsWith(value.substring(0, 1));
    return quoted ? value.substring(1, value.length() - 1) : value;
  }
}
