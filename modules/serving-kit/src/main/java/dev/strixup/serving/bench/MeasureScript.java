package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark.Sample;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.live.Pages;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.toolkit.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs {@code measure.py} on the server's node, and reads what it prints. */
record MeasureScript(Supervisor supervisor, Node head, JsonObject dialect, int hangSeconds) {
  private static final int AWAY = 3;
  private static final Duration LONGEST_ROUND = Duration.ofHours(2);
  private static final Duration LONGEST_QUESTION = Duration.ofMinutes(4);

  static StepFailure unmeasurable(String evidence) {
    return new StepFailure(
        new Problem(
            "The server cannot be measured", evidence, "`strixup logs` shows the server's log."));
  }

  /**
   * Returns empty if the server does not answer. A request marked "alone" waits for any other such
   * request.
   */
  Optional<JsonObject> ask(String verb, Map<String, Object> request) {
    JsonObject input = new JsonObject(request);
    input.put("dialect", dialect);
    Output output =
        head.probe(
            supervisor
                .client(Command.resource(MeasureScript.class, "measure.py"), verb)
                .withInput(JsonWriter.string(input))
                .withTimeout(input.getBoolean("alone") ? LONGEST_ROUND : LONGEST_QUESTION));
    if (output.exitCode() == AWAY) {
      return Optional.empty();
    }
    return Optional.of(Json.object(output.stdout()).orElseThrow(() -> unmeasurable(output.tail())));
  }

  Optional<Sample> measure(int prompt, int output, int concurrency, boolean alone) {
    List<String> paths = alone ? List.of(Pages.METRICS) : List.of();
    return ask(
            "measure",
            Map.of(
                "prompt",
                prompt,
                "output",
                output,
                "concurrency",
                concurrency,
                "alone",
                alone,
                "paths",
                paths))
        .map(
            found ->
                new Sample(
                    found.getDouble("promptTokensPerSecond"),
                    found.getDouble("tokensPerSecond"),
                    found.getDouble("firstTokenMillis"),
                    hadOtherRequests(found, output * concurrency)));
  }

  boolean hadOtherRequests(JsonObject round, int ownTokens) {
    double others = growth(round, "generated") - ownTokens;
    // An idle supervisor probes with one-token requests, up to ten times per hangSeconds.
    double probes = 2 + 10 * round.getDouble("seconds") / hangSeconds;
    // Some engines count a request's tokens only when it ends.
    return others > probes
        || (counter(round, "before", "running") > 0 && counter(round, "after", "running") > 0);
  }

  /** Returns how much one of the dialect's counters grew during a round. */
  double growth(JsonObject round, String what) {
    return counter(round, "after", what) - counter(round, "before", what);
  }

  private double counter(JsonObject round, String when, String what) {
    return new Pages(round.getObject(when, new JsonObject()))
        .metric(dialect.getString(what))
        .orElse(0.0);
  }
}
