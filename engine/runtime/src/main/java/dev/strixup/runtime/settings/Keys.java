package dev.strixup.runtime.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;

/** How keys and choices are spelt. */
public final class Keys {
  private Keys() {}

  /**
   * Converts the name of a record component, an enum constant or a key to its usual spelling in the
   * file.
   */
  public static String of(String name) {
    return plain(name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "-"));
  }

  /** Converts to lower case, and replaces underscores with hyphens. */
  public static String plain(String typed) {
    return typed.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Whether the typed text is an accepted spelling of the key. */
  public static boolean same(String typed, String key) {
    return plain(typed).equals(key) || of(typed).equals(key);
  }

  /** A suggestion for a word that is none of the choices. */
  public static String suggest(String typed, Collection<String> choices) {
    if (choices.isEmpty()) {
      return "Remove it: nothing can be set here.";
    }
    String word = plain(typed.substring(0, Math.min(typed.length(), 64)));
    ToIntFunction<String> distance =
        choice ->
            org.apache.commons.text.similarity.LevenshteinDistance.getDefaultInstance()
                .apply(word, choice);
    String nearest = choices.stream().min(Comparator.comparingInt(distance)).orElseThrow();
    boolean near =
        distance.applyAsInt(nearest) <= Math.max(2, word.length() / 3) || nearest.contains(word);
    return (near ? "Did you mean \"" + nearest + "\"? " : "")
        + "The choices are: "
        + String.join(", ", choices)
        + ".";
  }
}
