package dev.strixup.serving.flags;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An option and the values that follow it, in the words that the server is given. */
public record Flag(List<String> words) {
  static final String OPTION = "--?[A-Za-z][\\w.-]*";

  private static final Predicate<String> STARTS_FLAG =
      Pattern.compile("(?s)" + OPTION + "(=.*)?").asMatchPredicate();

  public Flag {
    words = List.copyOf(words);
  }

  /**
   * Splits words into flags. Any words before the first option form one flag, for which {@link
   * #isOption} is false.
   */
  public static List<Flag> among(List<String> words) {
    List<Flag> flags = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= words.size(); end++) {
      if (end == words.size() || STARTS_FLAG.test(words.get(end))) {
        flags.add(new Flag(words.subList(start, end)));
        start = end;
      }
    }
    return flags;
  }

  /** Returns the words without the flags that match {@code unwanted}. */
  public static List<String> without(List<String> words, Predicate<Flag> unwanted) {
    return among(words).stream()
        .filter(unwanted.negate())
        .flatMap(flag -> flag.words.stream())
        .toList();
  }

  public boolean isOption() {
    return STARTS_FLAG.test(words.get(0));
  }

  /** Both engines read an underscore in a long option as a hyphen. */
  public String name() {
    String name = words.get(0).split("=", 2)[0];
    return name.startsWith("--") ? name.replace('_', '-') : name;
  }

  public boolean is(String namePattern) {
    return name().matches(namePattern);
  }

  /** Returns the values, including one that is joined to the option by an equals sign. */
  public List<String> values() {
    return Stream.concat(Stream.of(words.get(0).split("=", 2)).skip(1), words.stream().skip(1))
        .toList();
  }

  /** Returns the value if the flag has exactly one, and otherwise empty. */
  public Optional<String> value() {
    return values().size() == 1 ? Optional.of(values().get(0)) : Optional.empty();
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }
}
