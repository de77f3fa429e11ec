package dev.strixup.cli.view;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Breaks a line between words, but never within a command that someone may copy. */
final class Prose {
  private static final String COMMAND =
      String.join(
          "|",
          "[^\\s`]*`[^`]*`\\S*",
          "\\$ .*",
          "strixup [a-z]+(?: (?:--?[a-z]\\S*(?: \\d+)?|\\S*[./@]\\w\\S*))*\\S*",
          // Matches to the end of the clause, unless the sentence merely mentions the program.
          "\\(?(?:sudo|echo|ssh-keygen|ssh-copy-id) (?!(?:and|is|on|or|password|without) )"
              + ".*?(?:[,.)](?= )|$)");

  private static final Pattern UNIT = Pattern.compile("(\\s*)(" + COMMAND + "|\\S+)");

  /** Matches an indent, and the marker of a list item or of quoted output. */
  private static final Pattern OPENING = Pattern.compile("\\p{Co}*( *)(\\| |[-+] )?");

  private Prose() {}

  /**
   * Wraps a line. Text that cannot be broken may exceed the width, and the terminal then wraps it.
   */
  static List<String> wrap(String line, int width) {
    if (Layout.width(line) <= width) {
      return List.of(line);
    }
    String indent = indent(line, width);
    List<String> rows = new ArrayList<>();
    StringBuilder row = new StringBuilder();
    Matcher units = UNIT.matcher(line);
    while (units.find()) {
      int used = Layout.width(row.toString());
      if (used > indent.length() && used + Layout.width(units.group()) > width) {
        rows.add(row.toString());
        String unit = units.group(2);
        int spare = width - Layout.width(unit);
        // A long word gives up some of the indent rather than be cut by the terminal.
        row =
            new StringBuilder(spare >= 0 && spare < indent.length() ? " ".repeat(spare) : indent)
                .append(unit);
      } else {
        row.append(units.group());
      }
    }
    rows.add(row.toString());
    return rows;
  }

  private static String indent(String line, int width) {
    int hang = line.indexOf(Layout.HANG);
    if (hang >= 0) {
      int column = Layout.width(line.substring(0, hang));
      return " ".repeat(column <= width / 2 ? column : width / 7);
    }
    Matcher opening = OPENING.matcher(line);
    String spaces = opening.lookingAt() ? opening.group(1) : "";
    String sign = opening.group(2);
    if (sign == null) {
      return spaces.isEmpty() ? "  " : spaces;
    }
    return spaces + (sign.equals("| ") ? sign : "  ");
  }
}
