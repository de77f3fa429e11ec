package dev.strixup.cli.view;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Counts, times and columns as a person reads them. */
public final class Words {
  private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss");
  private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss");

  private Words() {}

  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  public static String duration(long millis) {
    long seconds = Math.max(0, millis) / 1000;
    if (seconds < 10) {
      return String.format(Locale.ROOT, "%.1f s", Math.max(0, millis) / 1000.0);
    }
    if (seconds < 3600) {
      return seconds < 60 ? seconds + " s" : seconds / 60 + " min " + seconds % 60 + " s";
    }
    return seconds < 86_400
        ? seconds / 3600 + " h " + seconds % 3600 / 60 + " min"
        : seconds / 86_400 + " d " + seconds % 86_400 / 3600 + " h";
  }

  /** How long ago that was, to the second. */
  public static String age(long epochMillis) {
    return duration((System.currentTimeMillis() - epochMillis) / 1000 * 1000).replace(".0 s", " s");
  }

  public static String clock(long epochMillis) {
    return CLOCK.format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
  }

  public static String date(long epochMillis) {
    return DATE.format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
  }

  public static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Nodes by name, or by number when there are many. */
  public static String nodes(List<String> names) {
    return names.size() > 4 ? count(names.size(), "node") : String.join(", ", names);
  }

  /**
   * Rows in aligned columns, the first row as their headings. {@link Terminal#lines} fits them to
   * the screen.
   */
  public static List<String> columns(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(
        row ->
            Arrays.setAll(
                widths, column -> Math.max(widths[column], Layout.width(row.get(column)))));
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      int padding = 0;
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        padding += 2;
        if (!cell.isEmpty()) {
          line.append(" ".repeat(padding));
          padding = 0;
        }
        line.append(Layout.CELL).append(cell);
        padding += widths[column] - Layout.width(cell);
      }
      lines.add(lines.isEmpty() ? Terminal.Style.FAINT.on(line.toString()) : line.toString());
    }
    return lines;
  }
}
