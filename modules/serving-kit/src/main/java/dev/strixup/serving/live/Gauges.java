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
  boolean overRdma(SupervisorReport report);

  /** The paths to read besides those in the dialect and {@link Pages#METRICS}. */
  List<String> morePages();

  /** How full the KV cache is, from 0 to 1. */
  Optional<Double> cacheShare(Pages pages);

  /** Generated tokens that the dialect's counter does not hold yet. */
  double uncountedTokens(Pages pages);

  /** A sentence for each thing that a client may expect and the model cannot do. */
  List<String> limits(ServerClient server);
}
