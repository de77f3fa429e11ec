package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The gateway's tables in {@code status}. */
record GatewayStatus(GatewaySettings settings, Node head, Optional<Scheduler.State> state) {
  List<Table> tables() {
    Table requests = requests();
    return requests.rows().isEmpty()
        ? List.of(endpoints(), queue())
        : List.of(endpoints(), queue(), requests);
  }

  private Table endpoints() {
    return Table.of(
            "endpoints",
            "Endpoint",
            Table.text("model", "Model"),
            Table.text("url", "Address"),
            Table.text("node", "On"),
            Table.text("key", "Key"),
            Table.text("servedName", "Served as"),
            Table.text("lastFailure", "Last failure"))
        .row(
            server("model"),
            new Address(settings, head).url(),
            head.name(),
            settings.allKeys().isEmpty() ? "" : "needed",
            server("served_name"),
            server("failure"));
  }

  private Table queue() {
    return Table.of(
            "gateway",
            "Gateway",
            Table.text("state", "State"),
            Table.number("requestsRunning", "Running"),
            Table.number("requestsWaiting", "Waiting"))
        .row(inWords(), count("requests_running"), count("requests_waiting"));
  }

  private String inWords() {
    if (state.isEmpty() || !Services.NGINX.state(head).active().equals("active")) {
      return "stopped";
    }
    if (state.get().held()) {
      return "clients wait for a change";
    }
    return switch (server("state")) {
      case "open" -> "open";
      case "starting" -> "clients wait for the model";
      default -> "clients get an error";
    };
  }

  /** Since the scheduler started. */
  private Table requests() {
    Table table =
        Table.of(
            "requests",
            "Requests",
            Table.text("key", "Key"),
            Table.text("model", "Model"),
            Table.number("requests", "Requests"),
            Table.number("errors", "Errors"));
    Map<List<String>, List<JsonObject>> byKeyAndModel =
        state.stream()
            .flatMap(known -> known.requests().stream())
            .collect(
                Collectors.groupingBy(
                    row -> List.of(row.getString("key"), row.getString("model")),
                    LinkedHashMap::new,
                    Collectors.toList()));
    for (Map.Entry<List<String>, List<JsonObject>> group : byKeyAndModel.entrySet()) {
      List<JsonObject> rows = group.getValue();
      table =
          table.row(
              group.getKey().get(0),
              group.getKey().get(1),
              sum(rows, ".*"),
              sum(rows, "(?!499)[45].*"));
    }
    return table;
  }

  /** nginx gives the status 499 to a request whose client has left. */
  private static String sum(List<JsonObject> rows, String statuses) {
    return Long.toString(
        rows.stream()
            .filter(row -> row.getString("status").matches(statuses))
            .mapToLong(row -> row.getLong("count"))
            .sum());
  }

  private String server(String field) {
    return state.map(known -> known.server(field)).orElse("");
  }

  private String count(String what) {
    return state.map(known -> Integer.toString(known.count(what))).orElse("");
  }
}
