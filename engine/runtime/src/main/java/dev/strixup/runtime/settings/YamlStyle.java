package dev.strixup.runtime.settings;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;

/** Writes values as a person would type them, so that {@link YamlTree} reads them back. */
final class YamlStyle {
  private static final Pattern PLAIN = Pattern.compile("[\\w./~+-][\\w./~+=@:, -]*");
  private static final Pattern MISREAD = Pattern.compile("^(null|~|-)$|^- |: |[: ]$");
  private static final Pattern FLOW_SIGNS = Pattern.compile("[:, ]");
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]");

  private YamlStyle() {}

  /** Writes a value on one line, in a form that is valid anywhere in a document. */
  static String flow(Value value) {
    return inline(value, true, ScalarStyle.PLAIN);
  }

  /**
   * Writes a value on one line. A string gets the preferred quotes if it can be written in them.
   */
  static String inline(Value value, boolean inFlow, ScalarStyle preferred) {
    if (value instanceof Value.Text scalar) {
      return scalar(scalar.text(), inFlow, preferred);
    }
    if (value instanceof Value.Items list) {
      return list.items().stream().map(YamlStyle::flow).collect(joining(", ", "[", "]"));
    }
    return value instanceof Value.Fields mapping
        ? mapping.fields().stream().map(YamlStyle::flowEntry).collect(joining(", ", "{", "}"))
        : "null";
  }

  static String flowEntry(Value.Field field) {
    return key(field) + " " + flow(field.value());
  }

  /** The lines of a block mapping, in which each level is indented by {@code step}. */
  static List<String> block(List<Value.Field> fields, int step) {
    List<String> lines = new ArrayList<>();
    for (Value.Field field : fields) {
      List<Value.Field> children = YamlEdit.fields(field.value());
      if (children.isEmpty()) {
        lines.add(key(field) + " " + inline(field.value(), false, ScalarStyle.PLAIN));
      } else {
        lines.add(key(field));
        block(children, step).forEach(line -> lines.add(" ".repeat(step) + line));
      }
    }
    return lines;
  }

  private static String key(Value.Field field) {
    return scalar(field.key(), true, ScalarStyle.PLAIN) + ":";
  }

  private static String scalar(String text, boolean inFlow, ScalarStyle preferred) {
    boolean quoted =
        preferred == ScalarStyle.SINGLE_QUOTED || preferred == ScalarStyle.DOUBLE_QUOTED;
    if (!quoted
        && PLAIN.matcher(text).matches()
        && !MISREAD.matcher(text).find()
        && !(inFlow && FLOW_SIGNS.matcher(text).find())) {
      return text;
    }
    boolean single = quoted ? preferred == ScalarStyle.SINGLE_QUOTED : text.contains("\"");
    if (single && !UNPRINTABLE.matcher(text).find()) {
      return "'" + text.replace("'", "''") + "'";
    }
    Matcher unprintable = UNPRINTABLE.matcher(text.replace("\\", "\\\\").replace("\"", "\\\""));
    return '"'
        + unprintable.replaceAll(found -> Matcher.quoteReplacement(escape(found.group())))
        + '"';
  }

  private static String escape(String character) {
    int code = character.codePointAt(0);
    return code == '\n' ? "\\n" : (code > 0xFFFF ? "\\U%08X" : "\\u%04X").formatted(code);
  }
}
