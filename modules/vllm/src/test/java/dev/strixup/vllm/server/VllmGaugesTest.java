package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Output;
import dev.strixup.serving.live.Pages;
import dev.strixup.testkit.Program;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.VllmSubject;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VllmGaugesTest {
  @ParameterizedTest
  @CsvSource({
    "so you must provide a chat template, and --tool-call-parser to be set, cannot chat",
    "'', and --tool-call-parser to be set, cannot call tools: if",
    "'', '', []"
  })
  void refusalsTellWhatTheModelCannotDo(String ofChat, String ofTools, String note) {
    Inspection<VllmSettings> head =
        new FakeCluster()
            .scenario(new ProveCompletion(), Choices.usual(), 1)
            .eachNode(
                node ->
                    node.on(
                        "env", ask -> refusing(ask.input().contains("tools") ? ofTools : ofChat)))
            .inspection(0);

    ModelServer.Endpoint endpoint = new VllmSubject().endpoint(head);

    assertThat(endpoint.notes().toString()).contains(note);
    assertThat(endpoint.model()).isEqualTo(FakeCluster.MODEL);
  }

  @Test
  void aSeriesIsFoundByItsWholeNameWhateverItsLabels() {
    String metrics =
        """
        vllm:kv_cache_usage_perc{engine="0",model_name="/my models/a"} 2.5e-01
        vllm:kv_cache_usage_perc_created{engine="0"} 1.7e+09
        """;
    Pages pages =
        new Pages(
            new JsonObject(Map.of("answers", new JsonObject(Map.of(Pages.METRICS, metrics)))));

    assertThat(new VllmGauges().cacheShare(pages)).hasValue(0.25);
  }

  private static Output refusing(String words) {
    return Program.prints(
        JsonWriter.string(Map.of("refusals", Map.of("/v1/chat/completions", words))));
  }
}
