package dev.strixup.firmware;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A size that the BIOS offers: a line like "0: Minimum (512 MB)" in uma/carveout_options. */
record CarveOutOption(String index, long mib) {
  private static final Pattern LINE =
      Pattern.compile("\\s*(\\d{1,3}):.*\\((\\d{1,7}) ([MG])B\\)\\s*");

  static List<CarveOutOption> parse(String text) {
    return text.lines()
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .map(
            line ->
                new CarveOutOption(
                    line.group(1),
                    Long.parseLong(line.group(2)) * (line.group(3).equals("G") ? 1024 : 1)))
        .toList();
  }
}
