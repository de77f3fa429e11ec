package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.live.Pages;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** A supervisor's server, reached through {@code measure.py}. */
record ScriptedChat(MeasureScript script, Gauges gauges) implements ChatServer {
  @Override
  public int room(int concurrency) {
    int context = ask("served", Map.of()).getInt("context");
    return script.dialect().getBoolean("sharedContext") ? context / concurrency : context;
  }

  @Override
  public boolean offersTools() {
    return gauges.limits(new ServerClient(script.supervisor(), script.head())).isEmpty();
  }

  @Override
  public List<Integer> count(List<String> texts) {
    return Json.list(ask("count", Map.of("texts", texts)), "counts", Integer.class);
  }

  @Override
  public int claim(int set) {
    String name = script.supervisor().unit().name();
    String start =
        script
            .head()
            .read(
                Command.of(
                    "podman", "container", "inspect", "--format", "{{.State.StartedAt}}", name));
    return ask("claim", Map.of("name", name, "start", start, "number", set, "alone", true))
        .getInt("number");
  }

  @Override
  public Round time(String path, List<Map<String, Object>> bodies) {
    JsonObject round =
        ask(
            "turn",
            Map.of("path", path, "bodies", bodies, "paths", List.of(Pages.METRICS), "alone", true));
    if (round.has("refusal")) {
      return Round.refused(round.getString("refusal"));
    }
    int generated = (int) sum(round, stream -> stream.getInt("output_tokens"));
    return new Round(
        "",
        (int) sum(round, stream -> stream.getInt("prompt_tokens")),
        sum(round, stream -> stream.getDouble("first") - stream.getDouble("sent")),
        generated - bodies.size(),
        sum(round, stream -> stream.getDouble("last") - stream.getDouble("first")),
        drafts(round, "drafted"),
        drafts(round, "accepted"),
        script.hadOtherRequests(round, generated));
  }

  @Override
  public double forcedTokensPerSecond(int promptTokens, int outputTokens, int concurrency) {
    return script
            .measure(promptTokens, outputTokens, concurrency, true)
            .orElseThrow(Away::new)
            .tokensPerSecond()
        / concurrency;
  }

  @Override
  public Optional<JsonObject> reply(Map<String, Object> body) {
    JsonObject answer = ask("reply", Map.of("body", body, "alone", true));
    return Json.list(answer, "choices", JsonObject.class).stream().findFirst();
  }

  /** An engine counts drafts either in each answer's timings or in its metrics. */
  private long drafts(JsonObject round, String what) {
    String name = script.dialect().getString(what);
    return Math.round(
        script.dialect().getBoolean("draftsInTimings")
            ? sum(round, stream -> stream.getObject("timings").getInt(name))
            : script.growth(round, what));
  }

  private static double sum(JsonObject round, ToDoubleFunction<JsonObject> figure) {
    return Json.list(round, "streams", JsonObject.class).stream().mapToDouble(figure).sum();
  }

  private JsonObject ask(String verb, Map<String, Object> request) {
    return script.ask(verb, request).orElseThrow(Away::new);
  }
}
