package dev.strixup.runtime.nodes;

import dev.strixup.api.Table;
import dev.strixup.workflows.StoredTable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A step's tables in the form that histories hold and the terminal shows. */
public final class Tables {
  private Tables() {}

  public static StoredTable stored(Table table) {
    return stored(table, UnaryOperator.identity());
  }

  /** Applies {@code eachText} to the text cells, and leaves the numeric cells unchanged. */
  public static StoredTable stored(Table table, UnaryOperator<String> eachText) {
    return new StoredTable(
        table.key(),
        table.title(),
        table.columns().stream()
            .map(
                column ->
                    new StoredTable.Column(column.field(), column.heading(), column.numeric()))
            .toList(),
        table.rows().stream().map(row -> cells(table, row, eachText)).toList());
  }

  private static List<String> cells(Table table, List<String> row, UnaryOperator<String> eachText) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> table.columns().get(i).numeric() ? row.get(i) : eachText.apply(row.get(i)))
        .toList();
  }

  /** Returns the table with a new first column that has the same cell in every row. */
  public static Table withColumn(Table table, Table.Column column, String cell) {
    return new Table(
        table.key(),
        table.title(),
        Stream.concat(Stream.of(column), table.columns().stream()).toList(),
        table.rows().stream()
            .map(row -> Stream.concat(Stream.of(cell), row.stream()).toList())
            .toList());
  }
}
