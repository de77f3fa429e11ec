package dev.strixup.serving.live;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;

/**
 * The engine-specific parts of reading a server's state. The engine's {@code dialect.json} is in
 * the implementing class's package.
 */
public interface Gauges {
  /** Says where the engine reports the values that the OpenAI API lacks. */
  default JsonObject dialect() {
    return Json.object(Command.resource(getClass(), "dialect.json")).orElseThrow();
  }

  /** Whether the head's report shows that the traffic between the nodes uses RDMA. */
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
   * Returns a sentence for each feature that a client may expect but the model lacks. An empty list
   * means that the model supports chat and tools.
   */
  default List<String> limits(ServerClient server) {
    return List.of();
  }
}
