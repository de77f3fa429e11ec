package dev.strixup.api;

import java.util.List;

/**
 * A table to show the user. In JSON, the rows are an array of objects under {@code key}, and empty
 * cells are omitted. Tables from several nodes that have the same key are merged.
 */
public record Table(String key, String title, List<Column> columns, List<List<String>> rows) {
  /**
   * A column: its JSON field, its heading, and whether its cells are numbers. A number whose field
   * ends in {@code Bytes} or {@code Seconds} is shown to the user in a suitable unit.
   */
  public record Column(String field, String heading, boolean numeric) {}

  public Table {
    columns = List.copyOf(columns);
    rows = rows.stream().map(List::copyOf).toList();
    for (List<String> row : rows) {
      if (row.size() != columns.size()) {
        throw new IllegalArgumentException(row + " does not fit the columns of " + key);
      }
    }
  }

  public static Table of(String key, String title, Column... columns) {
    return new Table(key, title, List.of(columns), List.of());
  }

  public static Column text(String field, String heading) {
    return new Column(field, heading, false);
  }

  public static Column number(String field, String heading) {
    return new Column(field, heading, true);
  }

  public Table row(String... cells) {
    return new Table(key, title, columns, Lists.plus(rows, List.of(cells)));
  }
}
