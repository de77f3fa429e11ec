package dev.strixup.serving.live;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;

/** What each engine tells in its own way. Its {@code dialect.json} lies beside the class. */
public interface Gauges {
  /** Where the engine keeps what the OpenAI API lacks. */
  default JsonObject dialect() {
    return Json.object(Command.resource(getClass(), "dialect.json")).orElseThrow();
  }

  /** Whether, by the head's report, RDMA carries the traffic between the nodes. */
  default boolean overRdma(SupervisorReport report) {
    return false;
  }

  /** The paths to read besides those in the dialect and {@link Pages#METRICS}. */
  default List<String> morePages() {
    return List.of();
  }

  /** How full the KV cache is, from 0 to 1. */
  default Optional<Double> cacheShare(Pages pages) {
    return Optional.empty();
  }

  /** Generated tokens that the dialect's counter does not hold yet. */
  default double uncountedTokens(Pages pages) {
    return 0;
  }

  /**
   * A sentence for each thing that a client may expect and the model cannot do. With none, it chats
   * and takes tools.
   */
  default List<String> limits(ServerClient server) {
    return List.of();
  }
}
