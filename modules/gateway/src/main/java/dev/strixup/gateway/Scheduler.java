package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;

/** A client of the scheduler on the head. Each answer is empty if that does not run. */
record Scheduler(Node head) {
  /** How the scheduler sees things. */
  record State(JsonObject fields) {
    /** Whether a run keeps clients waiting. */
    boolean held() {
      return fields.getBoolean("held");
    }

    /** Whether the models that are loaded need more memory than the plan has for them. */
    boolean overfull() {
      return !Json.list(fields, "overfull", String.class).isEmpty();
    }

    /** How many requests the holder that has asked should still wait for. */
    int draining() {
      return fields.getInt("draining");
    }

    /** What a supervisor says of its server. Empty if it says nothing. */
    JsonObject server(int number) {
      return Json.list(fields, "servers", JsonObject.class).stream()
          .filter(server -> server.getInt("number") == number)
          .findFirst()
          .orElseGet(JsonObject::new);
    }

    /** The requests of each model that run and that wait, by the model's name. */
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
