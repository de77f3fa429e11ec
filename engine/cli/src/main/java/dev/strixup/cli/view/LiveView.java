package dev.strixup.cli.view;

import dev.strixup.api.ModelServer;
import dev.strixup.api.Table;
import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.workflows.StoredTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What the nodes show now, the head first.
 *
 * @param servers one for each replica of each model
 * @param several whether the cluster file has {@code models}
 */
public record LiveView(String cluster, List<Node> nodes, List<Model> servers, boolean several) {
  public static final String UP = "up";

  /** The tables that change from moment to moment, most informative first. */
  private static final List<String> MOVING = List.of("activity", "usage", "services");

  /**
   * One node.
   *
   * @param state {@link #UP}, or the reason why not
   * @param admits false if the node is unreachable, or if it has the entrance for clients and that
   *     does not answer
   */
  public record Node(String name, String state, List<StoredTable> tables, boolean admits) {
    public static Node silent(String name, String why) {
      return new Node(name, why, List.of(), false);
    }
  }

  /** A model, or one of its replicas. */
  public record Model(String name, ModelServer.State state, List<String> nodes) {
    boolean usable() {
      return state.isUsable();
    }
  }

  /** Whether clients can use every model. */
  public boolean serving() {
    return nodes.get(0).admits() && !servers.isEmpty() && models().stream().allMatch(Model::usable);
  }

  /**
   * Merges the replicas. Each model gets the best state among its replicas, and the nodes of the
   * replicas in that state.
   */
  private List<Model> models() {
    Map<String, Model> byName = new LinkedHashMap<>();
    for (Model replica : servers) {
      byName.merge(
          replica.name(),
          replica,
          (one, other) ->
              one.state() == other.state()
                  ? new Model(
                      one.name(),
                      one.state(),
                      Stream.concat(one.nodes().stream(), other.nodes().stream()).toList())
                  : Collections.min(List.of(one, other), Comparator.comparing(Model::state)));
    }
    return List.copyOf(byName.values());
  }

  public List<Map<String, Object>> modelsAsJson() {
    return models().stream()
        .map(
            it ->
                Map.<String, Object>of(
                    "name", it.name(), "state", Words.lower(it.state()), "nodes", it.nodes()))
        .<Map<String, Object>>map(TreeMap::new)
        .toList();
  }

  /** Whether the head answers, and has no API. */
  public boolean servesNothing() {
    return nodes.get(0).state().equals(UP) && servers.isEmpty();
  }

  /**
   * One screen of {@code status --follow}: the changing tables first, then other tables if they fit
   * whole.
   */
  public List<String> frame(String time, UnaryOperator<List<String>> fit, int height) {
    List<String> lines =
        new ArrayList<>(fit.apply(List.of(Style.FAINT.on(time) + " " + headline(false))));
    List<StoredTable> tables = new ArrayList<>(TableView.merge(tables()));
    if (nodes.stream().allMatch(node -> node.state().equals(UP))) {
      tables.remove(0);
    }
    tables.sort(
        Comparator.comparingInt(
            table -> MOVING.contains(table.key()) ? MOVING.indexOf(table.key()) : MOVING.size()));
    for (StoredTable table : tables) {
      List<String> block = fit.apply(TableView.text(List.of(table)));
      if (MOVING.contains(table.key()) || lines.size() + block.size() <= height) {
        lines.addAll(block);
      }
    }
    return lines.size() <= height
        ? lines
        : Stream.concat(
                lines.stream().limit(height - 1),
                Stream.of(Style.FAINT.on("A taller window shows more.")))
            .toList();
  }

  public List<String> withServices(String heading) {
    List<StoredTable> services =
        tables().stream().filter(table -> table.key().equals("services")).toList();
    return Stream.concat(Stream.of(heading), TableView.text(services).stream()).toList();
  }

  public String headline(boolean takenDown) {
    String name = Style.BOLD.on(cluster);
    List<String> silent =
        nodes.stream().filter(node -> !node.state().equals(UP)).map(Node::name).toList();
    String who =
        silent.size() == nodes.size()
            ? "no node answers"
            : Words.nodes(silent) + (silent.size() == 1 ? " does" : " do") + " not answer";
    if (serving()) {
      return name
          + " is "
          + Style.GREEN.on("serving")
          + (silent.isEmpty() ? "." : ", but " + who + ".");
    }
    List<String> away = models().stream().filter(it -> !it.usable()).map(Model::name).toList();
    if (nodes.get(0).admits() && away.size() < models().size()) {
      return "%s is %s: not %s%s."
          .formatted(
              name,
              Style.YELLOW.on("partly serving"),
              String.join(", ", away),
              silent.isEmpty() ? "" : ", and " + who);
    }
    if (takenDown) {
      return name + " was taken down" + (silent.isEmpty() ? "." : ", and " + who + ".");
    }
    if (silent.isEmpty() && servesNothing()) {
      return name + " is up. None of its modules serves a model.";
    }
    return "%s is %s: %s."
        .formatted(
            name, Style.RED.on("not serving"), silent.isEmpty() ? "the API does not answer" : who);
  }

  public List<StoredTable> tables() {
    Table reach =
        Table.of("nodes", "Nodes", Table.text("name", "Node"), Table.text("state", "State"));
    for (Node node : nodes) {
      reach = reach.row(node.name(), node.state());
    }
    Table models =
        Table.of(
            "replicas",
            "Models",
            Table.text("name", "Name"),
            Table.text("state", "State"),
            Table.text("on", "On"));
    for (Model server : servers) {
      models =
          models.row(server.name(), Words.lower(server.state()), String.join(", ", server.nodes()));
    }
    return Stream.concat(
            (several ? Stream.of(reach, models) : Stream.of(reach)).map(Tables::stored),
            nodes.stream().flatMap(node -> node.tables().stream()))
        .toList();
  }
}
