package dev.strixup.serving.bench;

import static java.util.stream.Collectors.joining;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark;
import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.live.Pages;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Measures a supervisor's server with {@code measure.py} on the head, so that no distance to the
 * controller is in the figures.
 */
public final class ServerBenchmark implements Benchmark {
  private static final int AWAY = 3;
  private static final Duration LONGEST_ROUND = Duration.ofHours(2);
  private static final Duration LONGEST_QUESTION = Duration.ofMinutes(4);
  private static final int SHORT_PROMPT = 32;
  private static final int SHORT_OUTPUT = 16;
  private static final Pattern COMMIT = Pattern.compile("/snapshots/(\\p{XDigit}{40})");

  private final Supervisor supervisor;
  private final List<Node> nodes;
  private final Gauges gauges;
  private final JsonObject dialect;
  private final int hangSeconds;

  public ServerBenchmark(
      Supervisor supervisor, Inspection<? extends ServerSettings> inspection, Gauges gauges) {
    this.supervisor = supervisor;
    this.gauges = gauges;
    nodes = inspection.nodes();
    dialect = gauges.dialect();
    hangSeconds = inspection.settings().hangSeconds();
  }

  @Override
  public Optional<Served> served() {
    return supervisor
        .report(nodes.get(0))
        .filter(report -> report.phase().equals("serving"))
        .flatMap(report -> ask("served", Map.of()).map(server -> served(report, server)));
  }

  @Override
  public Optional<Answers> check(Map<String, String> earlier) {
    return AnswerCheck.of(
        earlier,
        (prompts, tokens) -> texts("answers", prompts, tokens),
        (prompts, tokens) -> texts("chat_answers", prompts, tokens));
  }

  private Optional<Map<String, String>> texts(String verb, List<String> prompts, int tokens) {
    return ask(verb, Map.of("prompts", prompts, "tokens", tokens, "alone", true))
        .map(
            found -> {
              Map<String, String> texts = new TreeMap<>();
              found.forEach((prompt, text) -> texts.put(prompt, String.valueOf(text)));
              return texts;
            });
  }

  @Override
  public Optional<Sample> measure(int promptTokens, int outputTokens, int concurrency) {
    return measure(promptTokens, outputTokens, concurrency, true);
  }

  /** A short round for a server that has just answered. It waits for no benchmark. */
  public Optional<Sample> glance() {
    try {
      return measure(SHORT_PROMPT, SHORT_OUTPUT, 1, false);
    } catch (StepFailure servesAllTheSame) {
      return Optional.empty();
    }
  }

  private Optional<Sample> measure(int prompt, int output, int concurrency, boolean alone) {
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

  private boolean hadOtherRequests(JsonObject round, int ownTokens) {
    double others =
        counter(round, "after", "generated") - counter(round, "before", "generated") - ownTokens;
    // The supervisor asks for one token whenever it sees no work, up to ten times in its limit.
    double probes = 2 + 10 * round.getDouble("seconds") / hangSeconds;
    // Some engines count a request's tokens only when it ends.
    return others > probes
        || (counter(round, "before", "running") > 0 && counter(round, "after", "running") > 0);
  }

  private double counter(JsonObject round, String when, String what) {
    return new Pages(round.getObject(when, new JsonObject()))
        .metric(dialect.getString(what))
        .orElse(0.0);
  }

  private Served served(SupervisorReport report, JsonObject server) {
    List<String> serving = Json.list(supervisor.config(nodes.get(0)), "nodes", String.class);
    List<Node> members = nodes.subList(0, Math.min(nodes.size(), serving.size()));
    String container =
        nodes
            .get(0)
            .read(
                Command.of(
                    "podman",
                    "container",
                    "inspect",
                    "--format",
                    "{{.ImageName}} {{.Args}}",
                    supervisor.unit().name()));
    Map<String, String> conditions = new TreeMap<>();
    conditions.put("engine", dialect.getString("engine") + " " + server.get("version"));
    conditions.put("image", container.split(" ", 2)[0]);
    conditions.put("command line's digest", Digest.ofInputs(List.of(container.split(" ", 2)[1])));
    conditions.put("nodes", Integer.toString(serving.size()));
    conditions.put(
        "transport", serving.size() == 1 ? "none" : gauges.overRdma(report) ? "RDMA" : "TCP");
    conditions.put("kernel", onEach(members, Command.of("uname", "-r")));
    conditions.put(
        "GPU firmware", onEach(members, Command.script(ServerBenchmark.class, "gpu-firmware.sh")));
    Matcher commit = COMMIT.matcher(container);
    return new Served(
        report.text("model"),
        commit.find() ? commit.group(1) : "",
        server.getInt("context"),
        dialect.getBoolean("sharedContext"),
        conditions);
  }

  private static String onEach(List<Node> members, Command command) {
    return members.stream()
        .map(node -> node.read(command).strip())
        .distinct()
        .collect(joining(", "));
  }

  private Optional<JsonObject> ask(String verb, Map<String, Object> request) {
    JsonObject input = new JsonObject(request);
    input.put("dialect", dialect);
    Output output =
        nodes
            .get(0)
            .probe(
                supervisor
                    .client(Command.resource(ServerBenchmark.class, "measure.py"), verb)
                    .withInput(JsonWriter.string(input))
                    .withTimeout(input.getBoolean("alone") ? LONGEST_ROUND : LONGEST_QUESTION));
    if (output.exitCode() == AWAY) {
      return Optional.empty();
    }
    return Optional.of(
        Json.object(output.stdout())
            .orElseThrow(
                () ->
                    new StepFailure(
                        new Problem(
                            "The server cannot be measured",
                            output.tail(),
                            "`strixup logs` shows the server's side."))));
  }
}
