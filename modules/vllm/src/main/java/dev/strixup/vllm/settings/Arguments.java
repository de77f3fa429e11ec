package dev.strixup.vllm.settings;

import dev.strixup.serving.Speculation;
import dev.strixup.serving.flags.Flag;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The recipe's flags and then the user's, read as vLLM's parser reads them. */
public record Arguments(List<String> words) {
  public static Arguments of(VllmSettings settings) {
    return new Arguments(Stream.concat(ofRecipe(settings), settings.flags().stream()).toList());
  }

  /** Returns the recipe's flags. The speculation settings override its speculation flags. */
  private static Stream<String> ofRecipe(VllmSettings settings) {
    List<String> flags = settings.recipe().flags();
    if (settings.speculationKind() != Speculation.AUTO) {
      return Flag.without(flags, Arguments::speculates).stream();
    }
    return flags.stream()
        .map(
            word ->
                settings
                    .draftTokens()
                    .map(
                        count ->
                            word.replaceFirst(
                                "(?<=\"num_speculative_tokens\":)\\s*\\d+", "" + count))
                    .orElse(word));
  }

  public boolean speculate() {
    return Flag.among(words).stream().anyMatch(Arguments::speculates);
  }

  static boolean speculates(Flag flag) {
    return Stream.of(
            "--speculative-config", "-sc", "--spec-method", "--spec-model", "--spec-tokens")
        .anyMatch(option -> means(flag, option));
  }

  public boolean hasAny(String... options) {
    return Stream.of(options).anyMatch(option -> !all(option).isEmpty());
  }

  /** The last value of an option. */
  public Optional<String> value(String option) {
    return all(option).stream().reduce((earlier, later) -> later);
  }

  /** The values of an option that takes JSON, with the keys that are given after a dot. */
  public String json(String option) {
    return String.join(" ", all(option));
  }

  /** What the last of {@code --NAME} and {@code --no-NAME} says. */
  public Optional<Boolean> toggle(String name) {
    return Flag.among(words).stream()
        .filter(flag -> means(flag, "--" + name) || means(flag, "--no-" + name))
        .reduce((earlier, later) -> later)
        .map(flag -> means(flag, "--" + name));
  }

  private List<String> all(String option) {
    return Flag.among(words).stream()
        .filter(flag -> means(flag, option))
        .map(Arguments::valueWithKey)
        .toList();
  }

  /** {@code --option.key VALUE} gives {@code key=VALUE}. */
  private static String valueWithKey(Flag flag) {
    String key = flag.words().get(0).split("=", 2)[0].replaceFirst("^[^.]*\\.?", "");
    return (key.isEmpty() ? "" : key + "=") + flag.values().stream().findFirst().orElse("");
  }

  private static boolean means(Flag flag, String option) {
    return Flags.abbreviates(flag.name().split("\\.", 2)[0], option);
  }
}
