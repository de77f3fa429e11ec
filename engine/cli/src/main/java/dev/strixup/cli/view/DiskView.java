package dev.strixup.cli.view;

import dev.strixup.api.Sizes;
import dev.strixup.api.Storage;
import dev.strixup.api.Table;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.nodes.Tables;
import java.util.List;
import java.util.function.Function;

/** What is stored on the nodes' disks. */
public record DiskView(List<DiskUse.Held> all) {
  /** One item, as the JSON has it. */
  public record Row(String node, String kind, String name, long bytes, String use) {}

  public List<Row> json() {
    return all.stream()
        .map(
            held ->
                new Row(
                    held.node(),
                    Words.lower(held.item().kind()),
                    held.item().name(),
                    held.item().bytes(),
                    held.item().use() == Storage.Use.USERS
                        ? "yours"
                        : Words.lower(held.item().use())))
        .toList();
  }

  public long bytes() {
    return all.stream().mapToLong(held -> held.item().bytes()).sum();
  }

  /** Returns a table that shows how each item is used. */
  public List<String> byUse() {
    return text("On disk", "Use", Row::use);
  }

  /** Returns a table that shows each item's kind. */
  public List<String> byKind(String title) {
    return text(title, "Kind", Row::kind);
  }

  private List<String> text(String title, String heading, Function<Row, String> cell) {
    Table table =
        Table.of(
            "onDisk",
            title,
            Table.text("node", "Node"),
            Table.text("name", "Name"),
            Table.text("size", "Size"),
            Table.text("more", heading));
    for (Row row : json()) {
      table = table.row(row.node(), row.name(), Sizes.inWords(row.bytes()), cell.apply(row));
    }
    return TableView.text(List.of(Tables.stored(table)));
  }
}
