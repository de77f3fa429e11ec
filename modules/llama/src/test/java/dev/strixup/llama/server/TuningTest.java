package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Variant;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.Gguf;
import dev.strixup.llama.LlamaSubject;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Scenario;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code tune} tries with llama.cpp. */
class TuningTest {
  private static final String IMAGE = "docker.io/kyuz0/amd-strix-halo-toolboxes:rocm-10.0";

  private final FakeCluster cluster = new FakeCluster();

  private List<Variant> variants(LlamaSettings settings, Map<String, Object> typed) {
    Scenario<LlamaSettings> scenario = cluster.checked(new StartService(), settings, 2);
    scenario.converge();
    return new LlamaSubject().variants(scenario.inspection(0), typed);
  }

  @Test
  void onStrixHaloItGoesFromTheImageToTheCache() {
    cluster.header = Gguf.header(FakeCluster.SHAPE + " nextn_predict_layers=1");
    List<Variant> variants = variants(Choices.usual(), Map.of("toolbox.image", IMAGE));

    assertThat(variants).extracting(Variant::order).isSorted();
    assertThat(variants)
        .extracting(Variant::label)
        .containsSubsequence(
            "the Vulkan image",
            "MTP speculation",
            "n-gram speculation",
            "micro-batch 2048",
            "all nodes",
            "a q8_0 cache")
        .doesNotContain("no speculation", "2 draft tokens", "one node", "the f16 cache");
  }

  @Test
  void theDraftsLengthIsTriedOnlyOnceThereIsADraft() {
    cluster.header = Gguf.header(FakeCluster.SHAPE + " nextn_predict_layers=1");

    assertThat(variants(Choices.with(c -> c.speculation = "mtp"), Map.of()))
        .extracting(Variant::label)
        .contains("no speculation", "2 draft tokens")
        .doesNotContain("MTP speculation");
  }

  @Test
  void theUsersOwnImageAndOwnSpeculationAreLeftAlone() {
    LlamaSettings settings = Choices.with(c -> c.flags = List.of("--spec-type", "ngram-mod"));

    assertThat(variants(settings, Map.of("toolbox.image", "registry.test/mine")))
        .extracting(Variant::label)
        .noneMatch(label -> label.contains("image") || label.contains("speculation"));
  }

  @Test
  void aSlowMicroBatchIsLeft() {
    assertThat(variants(Choices.usual(), Map.of("flags", List.of("-ub", "1"))))
        .extracting(Variant::settings)
        .doesNotContain(Map.of("speculation", "mtp"))
        .contains(Map.of("flags", List.of()), Map.of("flags", List.of("-ub", "2048")));
  }

  @Test
  void aVariantReplacesItsOwnOptionsAndKeepsTheRestOfAPastedLine() {
    String line = "llama-server -c 4096 --ubatch_size=256 --chat-template-kwargs '{\"a\": 1}'";
    List<String> kept = List.of("-c", "4096", "--chat-template-kwargs", "{\"a\": 1}");
    List<Variant> variants = variants(Choices.usual(), Map.of("flags", line));

    assertThat(variants)
        .filteredOn(variant -> variant.label().equals("the default batch sizes"))
        .extracting(Variant::settings)
        .containsExactly(Map.of("flags", kept));
    assertThat(variants).extracting(Variant::label).doesNotContain("micro-batch 256");
    assertThat(variants)
        .filteredOn(variant -> variant.label().equals("micro-batch 2048"))
        .singleElement()
        .satisfies(
            it -> assertThat(it.settings().get("flags")).asString().endsWith("1}, -ub, 2048]"));
  }
}
