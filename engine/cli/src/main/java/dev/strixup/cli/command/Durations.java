package dev.strixup.cli.command;

import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.settings.Mistake;
import java.time.Duration;
import java.util.Optional;

/** The options that take a length of time. */
final class Durations {
  private static final Duration SHORTEST = Duration.ofSeconds(10);
  private static final Duration LONGEST = Duration.ofDays(7);

  private Durations() {}

  static Duration of(String option, String typed) {
    return Optional.of(typed)
        .filter(text -> text.matches("\\d{1,6}[smhd]"))
        .map(text -> Duration.parse((text.endsWith("d") ? "P" : "PT") + text))
        .filter(time -> time.compareTo(SHORTEST) >= 0 && time.compareTo(LONGEST) <= 0)
        .orElseThrow(
            () ->
                new BadInput(
                    option + " cannot be " + Mistake.quote(typed),
                    "Write it like 20s, 10m or 1h, from 10s to 7d."));
  }
}
