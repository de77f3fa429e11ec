package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.api.Scope;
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
    Table table =
        Table.of(
            "endpoints",
            "Endpoint",
            Table.text("model", "Model"),
            Table.text("url", "Address"),
            Table.text("node", "On"),
            Table.text("key", "Key"),
            Table.text("servedName", "Served as"),
            Table.text("lastFailure", "Last failure"));
    String url = new Address(settings, head).url();
    for (int number : numbers()) {
      JsonObject server = server(number);
      table =
          table.row(
              server.getString("model", ""),
              url,
              server.getString("node", number == 0 ? head.name() : ""),
              settings.allKeys().isEmpty() ? "" : "needed",
              server.getString("served_name", ""),
              server.getString("failure", ""));
    }
    return table;
  }

  private List<Integer> numbers() {
    return settings
        .placement()
        .map(all -> all.servers().stream().map(Scope::number).toList())
        .orElse(List.of(0));
  }

  private Table queue() {
    Table table =
        Table.of(
            "gateway",
            "Gateway",
            Table.text("model", "Model"),
            Table.text("state", "State"),
            Table.number("requestsRunning", "Running"),
            Table.number("requestsWaiting", "Waiting"));
    if (state.isEmpty() || !Services.NGINX.state(head).active().equals("active")) {
      return table.row("", "stopped", "", "");
    }
    JsonObject queues = state.get().queues();
    for (String model : queues.keySet()) {
      JsonObject queue = queues.getObject(model);
      table =
          table.row(
              settings.placement().isPresent() ? model : "",
              queue.getInt("open") > 0 ? "open" : whyNotOpen(model),
              Integer.toString(queue.getInt("requests_running")),
              Integer.toString(queue.getInt("requests_waiting")));
    }
    return table;
  }

  private String whyNotOpen(String model) {
    List<String> states =
        numbers().stream()
            .map(this::server)
            .filter(
                it -> settings.placement().isEmpty() || model.equals(it.getString("served_name")))
            .map(it -> it.getBoolean("candidate") ? "candidate" : it.getString("state", ""))
            .toList();
    if (states.contains("candidate")) {
      return "clients wait for the end of tune";
    }
    if (states.contains("unloaded")) {
      return "loads on demand";
    }
    if (state.filter(Scheduler.State::held).isPresent()) {
      return "clients wait for a change";
    }
    return states.contains("starting") || states.contains("open")
        ? "clients wait for the model"
        : "clients get an error";
  }

  /** Returns the request counts since the scheduler started. */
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

  private JsonObject server(int number) {
    return state.map(known -> known.server(number)).orElseGet(JsonObject::new);
  }
}
