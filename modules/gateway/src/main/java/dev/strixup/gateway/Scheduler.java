package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;

/** A client of the scheduler on the head. Each result is empty if the scheduler is not running. */
record Scheduler(Node head) {
  /** The state that the scheduler reports. */
  record State(JsonObject fields) {
    /** Whether a run keeps clients waiting. */
    boolean held() {
      return fields.getBoolean("held");
    }

    /** Whether the models that are loaded need more memory than the plan has for them. */
    boolean overfull() {
      return !Json.list(fields, "overfull", String.class).isEmpty();
    }

    /** Returns how many requests the caller that placed the hold must still wait for. */
    int draining() {
      return fields.getInt("draining");
    }

    /** Returns a supervisor's report on its server, or an empty object if there is none. */
    JsonObject server(int number) {
      return Json.list(fields, "servers", JsonObject.class).stream()
          .filter(server -> server.getInt("number") == number)
          .findFirst()
          .orElseGet(JsonObject::new);
    }

    /** Returns the counts of running and waiting requests, by model name. */
    JsonObject queues() {
      return fields.getObject("models", new JsonObject());
    }

    List<JsonObject> requests() {
      return Json.list(fields, "requests", JsonObject.class);
    }
  }

  static Command command(String order) {
    return Command.script(Scheduler.class, "ask-scheduler.sh", order);
  }

  Optional<State> state() {
    return ask("state");
  }

  Optional<State> ask(String order) {
    return Json.object(head.probe(command(order)).stdout()).map(State::new);
  }
}
