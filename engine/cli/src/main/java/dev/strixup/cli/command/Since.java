package dev.strixup.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.settings.Mistake;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The start of a log, as the user gives it. */
final class Since {
  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)?[ T]?(\\d\\d:\\d\\d(?::\\d\\d)?)?");

  private Since() {}

  /**
   * Converts the value for journalctl. An age is relative to the node's clock. A time is in the
   * user's time zone, not the node's.
   */
  static String forJournal(String when, ZonedDateTime now) {
    if (when.matches("\\d{1,4}[smhd]")) {
      return "-" + when;
    }
    Matcher moment = MOMENT.matcher(when);
    if (!moment.matches() || when.length() < 2) {
      throw unreadable(when);
    }
    try {
      LocalTime time = LocalTime.parse(requireNonNullElse(moment.group(2), "00:00"));
      LocalDate latest = now.toLocalDate().minusDays(time.isAfter(now.toLocalTime()) ? 1 : 0);
      LocalDate day = moment.group(1) == null ? latest : LocalDate.parse(moment.group(1));
      return "@" + Math.max(0, day.atTime(time).atZone(now.getZone()).toEpochSecond());
    } catch (DateTimeParseException e) {
      throw unreadable(when);
    }
  }

  private static BadInput unreadable(String when) {
    return new BadInput(
        Mistake.quote(when) + " is neither an age nor a time",
        "Write --since like 10m, 2h, 1d, 14:30 or '2026-05-01 14:30'.");
  }
}
