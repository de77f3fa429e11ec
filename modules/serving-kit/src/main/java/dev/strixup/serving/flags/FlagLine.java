package dev.strixup.serving.flags;

import dev.strixup.api.InvalidSetting;
import dev.strixup.serving.SettingChecks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Parses {@code flags}, which may be a list of words or a line pasted from a README. An engine
 * removes the flags for which it has settings. Every flag either reaches the server, becomes a
 * setting or is refused: none is silently dropped.
 */
public final class FlagLine {
  private static final Pattern OPENS_LINE = Pattern.compile("\\s*" + Flag.OPTION + "[\\s\\h]");

  /**
   * An item like {@code --name=a b} is one option with the value "a b". It is a line only if its
   * value is in single quotes, if another option follows, or if it ends with white space.
   */
  private static final Pattern JOINED_LINE =
      Pattern.compile(
          "(?s)\\s*%1$s=('.*'\\s*|(?!\\{.*}$).*\\s%1$s([\\s=].*)?|\\S*\\s+)"
              .formatted(Flag.OPTION));

  /**
   * Matches values that are safe to show in a message. A URL with a password or a query does not
   * match.
   */
  private static final Predicate<String> PLAIN_VALUE =
      Pattern.compile("[\\w./:~-]+").asMatchPredicate();

  private final List<Flag> flags;
  private final Map<String, String> refused = new LinkedHashMap<>();

  /** The line may start with a program that matches the pattern, as in a README. */
  public FlagLine(List<String> items, String program) {
    List<String> words = new ArrayList<>();
    for (String item : items) {
      boolean line =
          (words.isEmpty() && !item.startsWith("-"))
              || OPENS_LINE.matcher(item).lookingAt()
              || JOINED_LINE.matcher(item).matches();
      words.addAll(line ? ShellWords.of(item) : List.of(item));
    }
    SettingChecks.require(
        words.stream().noneMatch(word -> word.matches("[\\u2010-\\u2015]+-?[a-z][\\w-]*")),
        "flags",
        "An option starts with a typographic dash, which web pages often show for --",
        "Type the hyphens again.");
    boolean namesProgram = !words.isEmpty() && words.get(0).matches("(.*/)?" + program);
    flags = new ArrayList<>(Flag.among(words.subList(namesProgram ? 1 : 0, words.size())));
  }

  /** Removes the words before the first option, if {@code expected} accepts them. */
  public void takeOpening(Predicate<List<String>> expected) {
    flags.removeIf(flag -> !flag.isOption() && expected.test(flag.words()));
  }

  /**
   * Returns the value of a setting that may be given as a flag instead. If both are given, they
   * must agree.
   */
  public Optional<Integer> takeCount(String names, String key, Optional<Integer> setting) {
    Predicate<Flag> counts =
        flag -> flag.is(names) && flag.value().orElse("").matches("[1-9]\\d{0,8}");
    Optional<Integer> count = setting;
    for (Flag flag : flags.stream().filter(counts).toList()) {
      Optional<Integer> given = flag.value().map(Integer::valueOf);
      if (count.isPresent() && !count.equals(given)) {
        refused.put(flag.toString(), key + " is " + count.get() + " already, so keep only one");
      }
      count = count.or(() -> given);
    }
    flags.removeIf(counts);
    return count;
  }

  /**
   * Removes the flags that only repeat a setting. A flag with any other value is refused, because
   * the value belongs in the setting.
   */
  public void takeRepeat(String names, String key, Predicate<String> isSetting) {
    for (Flag flag : flags.stream().filter(each -> each.is(names)).toList()) {
      if (flag.value().filter(isSetting).isEmpty()) {
        refused.put(
            flag.name(),
            "set %s: %s".formatted(key, flag.value().filter(PLAIN_VALUE).orElse("VALUE")));
      }
      flags.remove(flag);
    }
  }

  /** Only the flag's name is shown, since its value may be a secret. */
  public void refuse(Predicate<Flag> test, String instead) {
    flags.stream().filter(test).forEach(flag -> refused.putIfAbsent(flag.name(), instead));
  }

  /**
   * The flags that are left for the server.
   *
   * @throws InvalidSetting listing every refused flag, so that one edit can correct them all
   */
  public List<Flag> remaining() {
    if (!refused.isEmpty()) {
      throw new InvalidSetting(
          "flags",
          String.join(", ", refused.keySet())
              + " cannot be passed as "
              + (refused.size() == 1 ? "a flag" : "flags"),
          refused.entrySet().stream()
              .map(each -> "Leave out %s: %s.".formatted(each.getKey(), each.getValue()))
              .collect(Collectors.joining("\n")));
    }
    SettingChecks.require(
        flags.isEmpty() || flags.get(0).isOption(),
        "flags",
        "The flags do not start with an option",
        "Start at the first word with a hyphen. Variables belong in env."
            + " If the line names a model, it must match the model setting.");
    return List.copyOf(flags);
  }
}
