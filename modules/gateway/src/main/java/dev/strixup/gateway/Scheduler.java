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

    int count(String what) {
      return fields.getInt(what);
    }

    /** What the supervisor says of its server. */
    String server(String field) {
      return fields.getObject("server").getString(field, "");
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
