package dev.strixup.cli.view;

import dev.strixup.api.Sizes;
import dev.strixup.workflows.StoredTable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables from steps and subjects. */
public final class TableView {
  private TableView() {}

  /** Merges the tables that have the same key and columns. */
  public static List<StoredTable> merge(List<StoredTable> tables) {
    Map<Object, StoredTable> merged = new LinkedHashMap<>();
    for (StoredTable table : tables) {
      merged.merge(
          List.of(table.key(), table.columns()),
          table,
          (first, next) ->
              new StoredTable(
                  first.key(),
                  first.title(),
                  first.columns(),
                  Stream.concat(first.rows().stream(), next.rows().stream()).toList()));
    }
    return List.copyOf(merged.values());
  }

  public static List<String> text(List<StoredTable> tables) {
    List<String> lines = new ArrayList<>();
    for (StoredTable table : merge(tables)) {
      if (!table.rows().isEmpty()) {
        lines.add("");
        lines.add(Terminal.Style.BOLD.on(table.title()));
        lines.addAll(Words.columns(forAPerson(table)));
      }
    }
    return lines;
  }

  /** Returns the headings, then the rows. A text column whose cells are all empty is omitted. */
  static List<List<String>> forAPerson(StoredTable table) {
    List<StoredTable.Column> columns = table.columns();
    List<Integer> shown =
        IntStream.range(0, columns.size())
            .filter(
                at ->
                    columns.get(at).numeric()
                        || table.rows().stream().anyMatch(row -> !row.get(at).isEmpty()))
            .boxed()
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(shown.stream().map(at -> columns.get(at).heading()).toList());
    for (List<String> row : table.rows()) {
      rows.add(shown.stream().map(at -> inUnits(columns.get(at), row.get(at))).toList());
    }
    return rows;
  }

  private static String inUnits(StoredTable.Column column, String cell) {
    if (!column.numeric() || !cell.matches("\\d{1,15}")) {
      return cell;
    }
    if (column.field().endsWith("Bytes")) {
      return Sizes.inWords(Math.round(Double.parseDouble(cell)));
    }
    return column.field().endsWith("Seconds") ? Words.duration(1000 * Long.parseLong(cell)) : cell;
  }

  /** Adds each table as an array under its key, unless the object has that key already. */
  public static void addTo(Map<String, Object> object, List<StoredTable> tables) {
    add(object, tables, false);
  }

  /** Like {@link #addTo}, but for live readings: a number that could not be read becomes null. */
  public static void addReadings(Map<String, Object> object, List<StoredTable> tables) {
    add(object, tables, true);
  }

  private static void add(Map<String, Object> object, List<StoredTable> tables, boolean nulls) {
    for (StoredTable table : merge(tables)) {
      object.putIfAbsent(
          table.key(), table.rows().stream().map(row -> row(table, row, nulls)).toList());
    }
  }

  private static Map<String, @Nullable Object> row(
      StoredTable table, List<String> cells, boolean nulls) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int index = 0; index < cells.size(); index++) {
      StoredTable.Column column = table.columns().get(index);
      String cell = cells.get(index);
      if (!cell.isEmpty()) {
        row.put(
            column.field(),
            column.numeric() && cell.matches("-?\\d+(\\.\\d+)?") ? new BigDecimal(cell) : cell);
      } else if (nulls && column.numeric()) {
        row.put(column.field(), null);
      }
    }
    return row;
  }
}
