package dev.strixup.cli.view;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jline.utils.WCWidth;

/**
 * Fits lines to a width. Views know nothing about the screen: they mark layout and colours with
 * private-use characters, which the terminal removes.
 */
final class Layout {
  /** Opens each cell of a table's row. */
  static final String CELL = "\uE010";

  /** Marks the column at which the continuation rows of a wrapped line start. */
  static final String HANG = "\uE011";

  private static final int BRIEF_DIGEST = 12;

  private Layout() {}

  /** A width of 0 leaves every line whole. */
  static List<String> fit(List<String> lines, int width) {
    List<String> fitted = new ArrayList<>();
    int start = 0;
    while (start < lines.size()) {
      List<String> block = lines.subList(start, endOfBlock(lines, start));
      if (width == 0 || block.stream().allMatch(line -> width(line) <= width)) {
        fitted.addAll(block);
      } else if (block.size() > 1) {
        fitted.addAll(new NarrowTable(block.stream().map(Layout::cells).toList(), width).lines());
      } else {
        block.get(0).lines().forEach(line -> fitted.addAll(Prose.wrap(line, width)));
      }
      start += block.size();
    }
    return fitted;
  }

  static String unmarked(String line) {
    return line.replace(CELL, "").replace(HANG, "");
  }

  /** The columns that the text takes on a screen. */
  static int width(String text) {
    return text.codePoints().map(Layout::width).sum();
  }

  private static int width(int character) {
    // Output that is all ASCII does not load JLine's tables.
    if (character < 0x80) {
      return 1;
    }
    return Character.getType(character) == Character.PRIVATE_USE
        ? 0
        : Math.max(0, WCWidth.wcwidth(character));
  }

  /** Returns the longest prefix that fits the width. */
  static String start(String text, int width) {
    int end = 0;
    int used = 0;
    while (end < text.length() && used + width(text.codePointAt(end)) <= width) {
      used += width(text.codePointAt(end));
      end = text.offsetByCodePoints(end, 1);
    }
    return text.substring(0, end);
  }

  /** Shortens digests, as git and podman do. */
  static String brief(String text) {
    return text.replaceAll("(\\p{XDigit}{%d})\\p{XDigit}{28,}".formatted(BRIEF_DIGEST), "$1");
  }

  /**
   * Finds the end of a block. A table's rows form one block, and any other line is a block by
   * itself.
   */
  private static int endOfBlock(List<String> lines, int start) {
    long cells = cellCount(lines.get(start));
    int end = start + 1;
    while (cells > 0 && end < lines.size() && cellCount(lines.get(end)) == cells) {
      end++;
    }
    return end;
  }

  private static long cellCount(String line) {
    return line.chars().filter(character -> character == CELL.charAt(0)).count();
  }

  private static List<String> cells(String row) {
    return Arrays.stream(row.split(CELL, -1))
        .skip(1)
        .map(cell -> brief(cell.replaceAll("\\s+", " ").strip()))
        .toList();
  }
}
