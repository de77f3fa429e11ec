package dev.strixup.serving.live;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.toolkit.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Sends requests to the server from its own node, where its socket is. */
public record ServerClient(Supervisor supervisor, Node head) {
  private static final int QUICK_SECONDS = 4;

  public Pages get(List<String> paths) {
    return getAfter(0, paths);
  }

  public Pages post(String path, Map<String, Object> body) {
    return ask(0, new JsonObject(Map.of(path, body)));
  }

  Pages getAfter(int seconds, List<String> paths) {
    JsonObject requests = new JsonObject();
    paths.forEach(path -> requests.put(path, null));
    return ask(seconds, requests);
  }

  private Pages ask(int pause, JsonObject requests) {
    Command ask =
        supervisor
            .client(Command.resource(ServerClient.class, "ask.py"), "" + pause, "" + QUICK_SECONDS)
            .withTimeout(Duration.ofMinutes(2))
            .withInput(JsonWriter.string(requests));
    return new Pages(Json.object(head.probe(ask).stdout()).orElseGet(JsonObject::new));
  }
}
