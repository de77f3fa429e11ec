package dev.strixup.containers;

import dev.strixup.api.Command;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills the {@code @word@} placeholders of a resource. Inserted values are not searched for
 * placeholders.
 */
public final class Template {
  private static final Pattern GAP = Pattern.compile("@([a-z]+)@");

  private Template() {}

  static String fill(String resource, Map<String, String> values) {
    return fillText(Command.resource(Template.class, resource), values);
  }

  public static String fillText(String text, Map<String, String> values) {
    return GAP.matcher(text)
        .replaceAll(
            gap ->
                Matcher.quoteReplacement(
                    Objects.requireNonNull(values.get(gap.group(1)), gap.group())));
  }
}
