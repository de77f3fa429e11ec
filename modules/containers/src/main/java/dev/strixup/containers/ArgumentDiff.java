package dev.strixup.containers;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.strixup.toolkit.Diff;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compares two versions of a service's file, and its long command lines argument by argument. */
final class ArgumentDiff {
  private static final int LONGEST_WHOLE = 80;
  private static final Pattern SETTING = Pattern.compile("\\s*\"?([^\"=]+)(?:\":|=)(.*)");
  private static final Pattern WORD = Pattern.compile("\"((?:\\\\.|[^\"\\\\])*+)\"|[^\\s,\\[\\]]+");

  /** Lines with hashes. They are derived from the other lines, so they add nothing to a diff. */
  private static final Pattern HASH =
      Pattern.compile("\\s*(\"cluster\":|# Written by strixup|ExecStartPre=.*\\.inputs$).*");

  private ArgumentDiff() {}

  static String of(String before, String after) {
    // A setting that only one version has is shown whole.
    Set<String> split =
        settings(before + "\n" + after)
            .filter(setting -> setting.group().length() > LONGEST_WHOLE)
            .map(setting -> setting.group(1))
            .filter(name -> has(before, name) && has(after, name))
            .collect(toSet());
    return Diff.of(lines(before, split), lines(after, split));
  }

  private static boolean has(String text, String name) {
    return settings(text).anyMatch(setting -> setting.group(1).equals(name));
  }

  private static Stream<Matcher> settings(String text) {
    return text.lines().map(SETTING::matcher).filter(Matcher::matches);
  }

  /** The lines to compare, with one for each argument of the settings in {@code split}. */
  private static List<String> lines(String text, Set<String> split) {
    List<String> lines = new ArrayList<>();
    for (String line : text.lines().filter(HASH.asMatchPredicate().negate()).toList()) {
      Matcher setting = SETTING.matcher(line);
      if (setting.matches() && split.contains(setting.group(1))) {
        arguments(setting.group(2)).forEach(word -> lines.add(setting.group(1) + ": " + word));
      } else {
        lines.add(line);
      }
    }
    return lines;
  }

  /** An option stays with the value after it. */
  private static List<String> arguments(String commandLine) {
    List<String> arguments = new ArrayList<>();
    Matcher words = WORD.matcher(commandLine);
    boolean open = false;
    while (words.find()) {
      String word = requireNonNullElse(words.group(1), words.group());
      boolean option = word.matches("--?[A-Za-z].*");
      if (open && !option) {
        arguments.add(arguments.remove(arguments.size() - 1) + " " + word);
      } else {
        arguments.add(word);
      }
      open = option && !word.contains("=");
    }
    return arguments;
  }
}
