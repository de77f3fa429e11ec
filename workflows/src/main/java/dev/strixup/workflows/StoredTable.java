package dev.strixup.workflows;

import java.util.List;

/** A table that a step reports. Tables with the same key are merged. */
public record StoredTable(String key, String title, List<Column> columns, List<List<String>> rows) {
  /** A column: its JSON field, its heading, and whether its cells are numbers. */
  public record Column(String field, String heading, boolean numeric) {}
}
