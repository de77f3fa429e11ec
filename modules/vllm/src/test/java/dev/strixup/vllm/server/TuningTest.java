package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Variant;
import dev.strixup.testkit.Scenario;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.VllmSubject;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code tune} tries with vLLM. */
class TuningTest {
  private final FakeCluster cluster = new FakeCluster();

  private List<String> labels(VllmSettings settings) {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), settings, 2);
    scenario.converge();
    return new VllmSubject()
        .variants(scenario.inspection(0), Map.of()).stream().map(Variant::label).toList();
  }

  @Test
  void twoEagerNodesWithAHeadGetAllOfItInOrder() {
    assertThat(labels(Choices.usual())).doesNotContain("MTP speculation");
    cluster.moreConfig = "\"text_config\": {\"mtp_num_hidden_layers\": 1}, ";

    assertThat(labels(Choices.usual()))
        .containsExactly(
            "MTP speculation",
            "n-gram speculation",
            "4096 batched tokens",
            "8192 batched tokens",
            "one node",
            "an fp8 cache",
            "graphs");
  }

  @Test
  void theUsersOwnFlagsDecideSpeculationAndGraphs() {
    assertThat(labels(Choices.with(c -> c.flags = List.of("-sc", "{}", "--no-enforce-eager"))))
        .contains("no graphs")
        .noneMatch(label -> label.contains("speculation") || label.equals("graphs"));
  }
}
