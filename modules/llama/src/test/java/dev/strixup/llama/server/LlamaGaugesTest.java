package dev.strixup.llama.server;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Table;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.LlamaSubject;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Program;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LlamaGaugesTest {
  private static final String DIGEST = "sha256:" + "d".repeat(64);
  private static final String COMMIT = "c".repeat(40);
  private static final String COMMAND =
      "image@%s --model /hub/snapshots/%s/a.gguf --ctx-size 2000".formatted(DIGEST, COMMIT);
  private static final String PROPERTIES =
      """
      {"build_info": "b1", "default_generation_settings": {"n_ctx": 2000},
       "chat_template": "its own", "chat_template_caps": {"supports_tool_calls": false}}
      """;

  private final Deque<String> replies = new ArrayDeque<>();

  @Test
  void theRateCountsTokensOfRequestsThatHaveNotEnded() {
    reply(10, Map.of("/props", PROPERTIES, "/metrics", metrics(1, 100), "/slots", slots(30)));
    reply(12, Map.of("/metrics", metrics(1, 140), "/slots", slots(5)));

    assertThat(status())
        .containsEntry("activity", List.of("1", "3", "7.5", "25.0"))
        .containsEntry("servers", List.of("llama.cpp b1", "2000", DIGEST, COMMIT));
  }

  @Test
  void anIdleServerIsAskedOnceAndWhatItDoesNotTellIsBlank() {
    reply(10, Map.of("/metrics", metrics(0, 100)));
    assertThat(status()).containsEntry("activity", List.of("0", "3", "0.0", ""));

    reply(10, Map.of());
    assertThat(status())
        .containsEntry("activity", List.of("", "", "", ""))
        .containsEntry("servers", List.of("llama.cpp", "", DIGEST, COMMIT));
  }

  @Test
  void aClientIsToldTheServedNameAndWhatTheTemplateLacks() {
    reply(0, Map.of("/v1/models", "{\"data\": [{\"id\": \"local\"}]}", "/props", PROPERTIES));
    reply(0, Map.of("/props", PROPERTIES));

    ModelServer.Endpoint endpoint = new LlamaSubject().endpoint(head());

    assertThat(endpoint.model()).isEqualTo("local");
    assertThat(endpoint.chatPage()).isTrue();
    assertThat(endpoint.notes()).singleElement().asString().contains("cannot call tools");
  }

  @ParameterizedTest
  @CsvSource({"0, 15, false", "0, 17, false", "0, 21, true", "2, 15, true"})
  void aBenchmarkNoticesOtherRequestsButNotTheProbes(
      int running, int generated, boolean disturbed) {
    Map<String, Object> round =
        Map.of(
            "seconds", 1,
            "before", Map.of("answers", Map.of("/metrics", metrics(running, 100))),
            "after", Map.of("answers", Map.of("/metrics", metrics(running, 100 + generated))));
    replies.add(JsonWriter.string(round));

    Benchmark benchmark = new LlamaSubject().benchmark(head()).orElseThrow();

    assertThat(benchmark.measure(300, 5, 3).orElseThrow().disturbed()).isEqualTo(disturbed);
  }

  private static String metrics(int running, int generated) {
    return """
        # HELP llamacpp:requests_processing Number of requests processing 9
        llamacpp:requests_processing %d
        llamacpp:requests_deferred 3
        llamacpp:tokens_predicted_total %d
        """
        .formatted(running, generated);
  }

  private static String slots(int decoded) {
    return """
        [{"is_processing": false, "n_prompt_tokens": 900, "next_token": [{"n_decoded": 77}]},
         {"is_processing": true, "n_prompt_tokens": 500, "next_token": [{"n_decoded": %d}]}]
        """
        .formatted(decoded);
  }

  private void reply(int at, Map<String, String> answers) {
    replies.add(JsonWriter.string(Map.of("at", at, "command", COMMAND, "answers", answers)));
  }

  private Map<String, List<String>> status() {
    return new LlamaSubject()
        .status(head()).stream().collect(toMap(Table::key, table -> table.rows().get(0)));
  }

  private Inspection<LlamaSettings> head() {
    return new FakeCluster()
        .scenario(new ProveAnswer(), Choices.usual(), 1)
        .eachNode(
            node ->
                node.on("env", ask -> Program.prints(replies.remove()))
                    .on("/usr/bin/python3", state -> Program.prints("{\"phase\": \"serving\"}")))
        .inspection(0);
  }
}
