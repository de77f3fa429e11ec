package dev.strixup.serving.bench;

import static java.util.stream.Collectors.joining;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Benchmark;
import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Measures a supervisor's server with {@code measure.py} on the head, so that the network latency
 * to the controller does not affect the results.
 */
public final class ServerBenchmark implements Benchmark {
  private static final int SHORT_PROMPT = 32;
  private static final int SHORT_OUTPUT = 16;
  private static final Pattern COMMIT = Pattern.compile("/snapshots/(\\p{XDigit}{40})");

  private final Supervisor supervisor;
  private final List<Node> nodes;
  private final Gauges gauges;
  private final JsonObject dialect;
  private final MeasureScript script;

  public ServerBenchmark(
      Supervisor supervisor, Inspection<? extends ServerSettings> inspection, Gauges gauges) {
    this.supervisor = supervisor;
    this.gauges = gauges;
    nodes = inspection.nodes();
    dialect = gauges.dialect();
    script =
        new MeasureScript(supervisor, nodes.get(0), dialect, inspection.settings().hangSeconds());
  }

  @Override
  public Optional<Served> served() {
    return supervisor
        .report(nodes.get(0))
        .filter(report -> report.phase().equals("serving"))
        .flatMap(report -> script.ask("served", Map.of()).map(server -> served(report, server)));
  }

  @Override
  public Optional<Answers> check(Map<String, String> earlier) {
    return AnswerCheck.of(
        earlier,
        (prompts, tokens) -> texts("answers", prompts, tokens),
        (prompts, tokens) -> texts("chat_answers", prompts, tokens));
  }

  private Optional<Map<String, String>> texts(String verb, List<String> prompts, int tokens) {
    return script
        .ask(verb, Map.of("prompts", prompts, "tokens", tokens, "alone", true))
        .map(
            found -> {
              Map<String, String> texts = new TreeMap<>();
              found.forEach((prompt, text) -> texts.put(prompt, String.valueOf(text)));
              return texts;
            });
  }

  @Override
  public Optional<Sample> measure(int promptTokens, int outputTokens, int concurrency) {
    return script.measure(promptTokens, outputTokens, concurrency, true);
  }

  /**
   * Measures one short round on a server that has just answered. It does not wait for a running
   * benchmark.
   */
  public Optional<Sample> glance() {
    try {
      return script.measure(SHORT_PROMPT, SHORT_OUTPUT, 1, false);
    } catch (StepFailure servesAllTheSame) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<Chat> chat(
      int promptTokens, int outputTokens, int concurrency, int set, Consumer<String> starting) {
    return unlessAway(
        server ->
            new ChatWorkload(server, promptTokens, outputTokens, concurrency)
                .measure(set, starting));
  }

  @Override
  public Optional<Map<String, List<Boolean>>> abilities(int promptTokens) {
    return unlessAway(server -> new AbilityCheck(server).run(promptTokens));
  }

  private <T> Optional<T> unlessAway(Function<ChatServer, T> work) {
    try {
      return Optional.of(work.apply(new ScriptedChat(script, gauges)));
    } catch (ChatServer.Away away) {
      return Optional.empty();
    }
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
}
