package dev.strixup.cli.view;

import static java.util.stream.Collectors.joining;

import dev.strixup.cli.view.Terminal.Style;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A table that is wider than the screen. Headings and sentences wrap within their columns, and the
 * last columns, if there is still no room, go beneath each row. Nothing is left out.
 */
final class NarrowTable {
  private static final String GAP = "  ";
  private static final int NARROWEST_SENTENCE = 20;

  private final List<List<String>> rows;
  private final List<String> headings;
  private final int width;
  private final List<Integer> widths = new ArrayList<>();

  /** The first row has the headings. */
  NarrowTable(List<List<String>> rows, int width) {
    this.rows = rows;
    this.width = width;
    headings = rows.get(0).stream().map(cell -> cell.replaceAll("\\p{Co}", "")).toList();
    int spare = width;
    for (int column = 0; column < headings.size(); column++) {
      int least = Math.min(least(column), width - GAP.length());
      if (GAP.length() + least > spare) {
        break;
      }
      widths.add(least);
      spare -= GAP.length() + least;
    }
    widen(widen(spare, 1), 0);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    inColumns(headings).forEach(line -> lines.add(Style.FAINT.on(line)));
    for (List<String> row : rows.subList(1, rows.size())) {
      lines.addAll(inColumns(row));
      lines.addAll(beneath(row));
    }
    return lines;
  }

  /** Returns the column's minimum width, at which no word is split and no short cell wraps. */
  private int least(int column) {
    int longestWord =
        rows.stream()
            .flatMap(row -> Arrays.stream(row.get(column).split(" ")))
            .mapToInt(Layout::width)
            .reduce(1, Math::max);
    return Math.max(longestWord, Math.min(NARROWEST_SENTENCE, widest(column, 1)));
  }

  private int widest(int column, int firstRow) {
    return rows.stream()
        .skip(firstRow)
        .mapToInt(row -> Layout.width(row.get(column)))
        .reduce(0, Math::max);
  }

  /** Shares room out evenly among the columns that want it, and returns what is left. */
  private int widen(int room, int firstRow) {
    int[] wanted = IntStream.range(0, widths.size()).map(at -> widest(at, firstRow)).toArray();
    int spare = room;
    for (int round = 0; round < room; round++) {
      for (int column = 0; column < wanted.length && spare > 0; column++) {
        if (widths.get(column) < wanted[column]) {
          widths.set(column, widths.get(column) + 1);
          spare--;
        }
      }
    }
    return spare;
  }

  private List<String> inColumns(List<String> row) {
    List<List<String>> cells =
        IntStream.range(0, widths.size())
            .mapToObj(at -> fold(row.get(at), widths.get(at)))
            .toList();
    List<String> lines = new ArrayList<>();
    int height = cells.stream().mapToInt(List::size).reduce(1, Math::max);
    for (int level = 0; level < height; level++) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < cells.size(); column++) {
        String part = level < cells.get(column).size() ? cells.get(column).get(level) : "";
        line.append(GAP).append(part).append(" ".repeat(widths.get(column) - Layout.width(part)));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }

  private List<String> beneath(List<String> row) {
    String indent = GAP.repeat(3);
    String text =
        IntStream.range(widths.size(), row.size())
            .filter(column -> !row.get(column).isEmpty())
            .mapToObj(column -> Style.FAINT.on(headings.get(column) + ":") + " " + row.get(column))
            .collect(joining("; "));
    return fold(text, width - indent.length()).stream().map(indent::concat).toList();
  }

  private static List<String> fold(String text, int room) {
    List<String> parts = new ArrayList<>();
    String rest = text;
    while (!rest.isEmpty()) {
      String part = Layout.start(rest, Math.max(2, room));
      int space = rest.lastIndexOf(' ', part.length());
      if (Layout.width(rest) > room && space > 0) {
        part = rest.substring(0, space);
      }
      parts.add(part);
      rest = rest.substring(part.length()).stripLeading();
    }
    return parts;
  }
}
