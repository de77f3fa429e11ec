package dev.strixup.runtime.settings;

import java.util.Arrays;
import java.util.List;

/** Reads a single value as the type that its setting has. */
final class Scalars {
  private Scalars() {}

  static Object convert(Class<?> type, Value value, String name) {
    if (!(value instanceof Value.Text scalar)) {
      throw new Mistake(
          value.line(),
          name + (value instanceof Value.Nothing ? " is empty" : " must be a single value"),
          "Write one value; put quotes around it if it holds brackets, braces or \": \".");
    }
    if (type == String.class) {
      return scalar.text();
    }
    String text = scalar.text().strip();
    if (type.isEnum()) {
      List<String> choices = choices(type);
      if (choices.contains(Keys.plain(text))) {
        return type.getEnumConstants()[choices.indexOf(Keys.plain(text))];
      }
      throw new Mistake(
          value.line(), name + " cannot be " + Mistake.quote(text), Keys.suggest(text, choices));
    }
    if (type == boolean.class || type == Boolean.class) {
      return switch (Keys.plain(text)) {
        case "true", "yes", "on" -> true;
        case "false", "no", "off" -> false;
        default -> throw expected("true or false", scalar, name);
      };
    }
    return number(type, scalar, name);
  }

  static List<String> choices(Class<?> enumeration) {
    return Arrays.stream(enumeration.getEnumConstants())
        .map(constant -> Keys.plain(((Enum<?>) constant).name()))
        .toList();
  }

  private static Object number(Class<?> type, Value.Text scalar, String name) {
    String text = scalar.text().strip();
    if (type == double.class || type == Double.class) {
      if (!text.matches("[-+]?(\\d{1,18}(\\.\\d{0,18})?|\\.\\d{1,18})")) {
        throw expected("a number", scalar, name);
      }
      return Double.valueOf(text);
    }
    boolean small = type == int.class || type == Integer.class;
    if (!small && type != long.class && type != Long.class) {
      throw new IllegalArgumentException("A setting cannot be of type " + type.getName());
    }
    if (!text.matches(small ? "[-+]?\\d{1,9}" : "[-+]?\\d{1,18}")) {
      throw expected("a whole number of at most " + (small ? 9 : 18) + " digits", scalar, name);
    }
    return small ? (Object) Integer.valueOf(text) : (Object) Long.valueOf(text);
  }

  private static Mistake expected(String what, Value.Text found, String name) {
    return new Mistake(
        found.line(),
        name + " must be " + what + ", not " + Mistake.quote(found.text()),
        "Write the value alone, without a unit or a separator.");
  }
}
