package dev.strixup.cli.view;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.api.Table;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.workflows.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What runs where, for {@code plan} and for the question of {@code apply}. */
public record PlacementView(Cluster next, Optional<Cluster> before) {
  /** Empty for a cluster without {@code models}. */
  public List<String> text() {
    List<String> lines = new ArrayList<>(TableView.text(tables()));
    moves().forEach(move -> lines.add("! " + move));
    if (!lines.isEmpty()) {
      lines.add("");
    }
    return lines;
  }

  public void addTo(Map<String, Object> object) {
    if (next.placement() != null) {
      TableView.addTo(object, tables());
      object.put("moves", moves());
    }
  }

  private List<StoredTable> tables() {
    Placement placement = next.placement();
    if (placement == null) {
      return List.of();
    }
    Table servers =
        Table.of(
            "placement",
            "What runs where",
            Table.text("model", "Model"),
            Table.text("node", "Node"),
            Table.number("memoryBytes", "Memory"),
            Table.text("load", "Loaded"),
            Table.text("displaces", "Takes turns with"));
    for (Scope server : placement.servers()) {
      for (String node : server.nodes()) {
        servers =
            servers.row(
                server.label(),
                node,
                Long.toString(server.bytesPerNode()),
                server.onDemand() ? "on demand" : "always",
                String.join(", ", rivals(placement, server, node)));
      }
    }
    Table memory =
        Table.of(
            "memory",
            "Memory for models",
            Table.text("node", "Node"),
            Table.number("roomBytes", "In all"),
            Table.number("leftBytes", "Left by those always loaded"));
    for (String node : next.nodeNames()) {
      memory = memory.row(node, "" + placement.room().get(node), "" + placement.left(node));
    }
    return List.of(Tables.stored(servers), Tables.stored(memory));
  }

  /** The other on-demand models of a node, unless all of them fit there at once. */
  private static List<String> rivals(Placement placement, Scope server, String node) {
    List<Scope> onDemand =
        placement.servers().stream()
            .filter(it -> it.onDemand() && it.nodes().contains(node))
            .toList();
    boolean clash =
        server.onDemand()
            && onDemand.stream().mapToLong(Scope::bytesPerNode).sum() > placement.left(node);
    return onDemand.stream().filter(it -> clash && !it.equals(server)).map(Scope::model).toList();
  }

  private List<String> moves() {
    List<String> moves = new ArrayList<>();
    for (Scope old : before.map(Cluster::scopes).orElse(List.of())) {
      next.scopes().stream()
          .filter(now -> now.label().equals(old.label()) && now.number() != old.number())
          .forEach(
              now ->
                  moves.add(
                      "%s has to move from %s to %s, and is loaded again."
                          .formatted(
                              now.label(),
                              String.join(", ", old.nodes()),
                              String.join(", ", now.nodes()))));
    }
    return moves;
  }
}
