package dev.strixup.serving.service;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.serving.ServerNames;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;

/**
 * The running server that a change would replace: the one with the same number, whatever its
 * engine.
 *
 * @param command the command that starts its container, with the image, the variables and the
 *     arguments
 * @param address the head's address on the fabric
 */
public record RunningServer(String model, List<String> command, String address) {
  /**
   * Returns empty if no server is running or if it is failing to start. In both cases a change
   * interrupts nothing.
   */
  public static Optional<RunningServer> on(Node head, ServerNames names) {
    String anyEngine = names.numbered("*[a-z]");
    return Json.object(
            head.probe(Command.script(RunningServer.class, "running.sh", anyEngine)).stdout())
        .filter(found -> new SupervisorReport(part(found, "state")).failures() == 0)
        .map(found -> part(found, "config"))
        .map(
            config ->
                new RunningServer(
                    config.getString("model", ""),
                    Json.list(part(config, "stages"), "server", String.class),
                    config.getString("head", "")));
  }

  public boolean endsWith(List<String> words) {
    return command
        .subList(Math.max(0, command.size() - words.size()), command.size())
        .equals(words);
  }

  private static JsonObject part(JsonObject whole, String key) {
    return whole.getObject(key, new JsonObject());
  }
}
