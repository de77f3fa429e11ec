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
import java.util.Optional;

/** Asks the server from its own node, so that the API's key stays there. */
public record ServerClient(Supervisor supervisor, Node head) {
  private static final int QUICK_SECONDS = 4;
  private static final int GENERATION_SECONDS = 90;
  private static final int TRIES = 3;

  public Pages get(List<String> paths) {
    return getAfter(0, paths);
  }

  public Pages post(String path, Map<String, Object> body) {
    return ask(0, QUICK_SECONDS, new JsonObject(Map.of(path, body)));
  }

  /**
   * A request that takes a while. A healthy server may fail one that overlaps others, so it is
   * tried again. Empty if the server does not answer at all.
   */
  public Optional<Pages> generate(String path, Map<String, Object> body) {
    JsonObject request = new JsonObject(Map.of(path, body));
    Pages pages = ask(0, GENERATION_SECONDS, request);
    for (int tries = 1; tries < TRIES && !pages.refusal(path).isEmpty(); tries++) {
      pages = ask(1, GENERATION_SECONDS, request);
    }
    return Optional.of(pages).filter(found -> found.has(path));
  }

  Pages getAfter(int seconds, List<String> paths) {
    JsonObject requests = new JsonObject();
    paths.forEach(path -> requests.put(path, null));
    return ask(seconds, QUICK_SECONDS, requests);
  }

  private Pages ask(int pause, int timeout, JsonObject requests) {
    Command ask =
        Command.of("env", "--chdir", supervisor.unit().folder(), "/usr/bin/python3", "-Bc")
            .with(Command.resource(ServerClient.class, "ask.py"), "" + pause, "" + timeout)
            .withTimeout(Duration.ofSeconds(timeout).plusMinutes(2))
            .withInput(JsonWriter.string(requests));
    return new Pages(Json.object(head.probe(ask).stdout()).orElseGet(JsonObject::new));
  }
}
