package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Finding;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.VllmSubject;
import dev.strixup.vllm.model.CheckModel;
import dev.strixup.vllm.model.PreflightModel;
import dev.strixup.vllm.model.Trust;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import dev.strixup.vllm.weights.CompleteSnapshot;
import dev.strixup.vllm.weights.CopyWeights;
import dev.strixup.vllm.weights.DownloadWeights;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class SpeculationTest {
  private static final String DRAFT = "org/small";
  private static final String SNAPSHOT = "models--org--small/snapshots/" + FakeCluster.COMMIT;
  private static final String WITH_RECIPE = "deepseek-ai/DeepSeek-V4-Flash-0731";

  private final FakeCluster cluster = new FakeCluster();

  SpeculationTest() {
    cluster.moreConfig = "\"vocab_size\": 1000, ";
    cluster.otherModels.put(DRAFT, config(8, 1000));
  }

  @TestFactory
  Stream<DynamicTest> theStepsKeepTheContractWithADraft() {
    return Stream.of(new DownloadWeights(), new CopyWeights(), new StartService())
        .flatMap(step -> StepContract.of(() -> cluster.pinned(step, drafted(), 2)));
  }

  @Test
  void eachKindHasItsConfiguration() {
    cluster.moreConfig += "\"num_nextn_predict_layers\": 1, ";

    assertThat(cluster.command(Choices.usual(), 1)).doesNotContain("--speculative-config");
    assertThat(cluster.command(Choices.with(c -> c.speculation = "mtp"), 1))
        .contains("--speculative-config={\"method\":\"mtp\",\"num_speculative_tokens\":3}");
    assertThat(
            cluster.command(
                Choices.with(
                    c -> {
                      c.speculation = "ngram";
                      c.draftTokens = Optional.of(5);
                    }),
                1))
        .contains("--speculative-config={\"method\":\"ngram\",\"num_speculative_tokens\":5}");
    assertThat(cluster.command(drafted(), 1))
        .contains(
            "--speculative-config={\"model\":\"/root/.cache/huggingface/hub/"
                + SNAPSHOT
                + "\",\"num_speculative_tokens\":3}");
  }

  @Test
  void aDraftThatReadsHiddenStatesGetsItsMethodAndMayHaveItsOwnVocabulary() {
    cluster.otherModels.put("org/for-it.EAGLE3", config(8, 320));

    assertThat(cluster.command(Choices.with(c -> c.draft = Optional.of("org/for-it.EAGLE3")), 1))
        .contains("{\"method\":\"eagle3\",\"model\":");
  }

  @Test
  void theSettingsWinOverARecipesSpeculation() {
    assertThat(ofRecipe(c -> {})).contains("\"method\":\"dspark\",\"num_speculative_tokens\":7,");
    assertThat(ofRecipe(c -> c.draftTokens = Optional.of(4)))
        .contains("\"num_speculative_tokens\":4,");
    assertThat(ofRecipe(c -> c.speculation = "off"))
        .contains("--block-size")
        .doesNotContain("dspark");
    assertThat(ofRecipe(c -> c.flags = List.of("-sc", "{}"))).endsWith("-sc {}");
  }

  @Test
  void theDraftReachesEveryRankAndIsKeptByPrune() {
    assertThat(filesAfter(new DownloadWeights(), 0)).containsExactly("model.safetensors");
    assertThat(filesAfter(new CompleteSnapshot(), 0)).containsExactly("config.json");
    assertThat(filesAfter(new CopyWeights(), 1))
        .containsExactlyInAnyOrder("config.json", "model.safetensors");
    assertThat(
            new VllmSubject()
                .storage(cluster.pinned(new CopyWeights(), drafted(), 2).inspection(0))
                .orElseThrow()
                .needs())
        .contains(SNAPSHOT + "/model.safetensors", SNAPSHOT + "/config.json");
  }

  @Test
  void theDraftCountsInMemoryOnTheDiskAndInPlacement() {
    // Its weights, and two requests' caches of 512 MiB.
    assertThat(bytes(drafted()) - bytes(Choices.usual())).isEqualTo(11 * Space.GIB);

    cluster.weightBytes = 60 * Space.GIB;
    cluster.freeBytes = 100 * Space.GIB;
    assertThat(problems(Choices.usual(), 1)).isEmpty();
    assertThat(problems(drafted(), 1))
        .containsExactly(
            "The model is too large for the memory of node1",
            "The disk of node1 is too full for the model");
  }

  @Test
  void thePreflightRefusesWhatCannotSpeculate() {
    assertThat(problems(Choices.with(c -> c.speculation = "mtp"), 1))
        .containsExactly("org/model has no MTP head, which vllm.speculation: mtp needs");
    assertThat(problems(Choices.with(c -> c.draft = Optional.of("org/absent")), 1))
        .containsExactly("The hub shows no model org/absent at the revision main");

    cluster.otherModels.put(DRAFT, config(8, 999));
    assertThat(problems(drafted(), 1))
        .containsExactly("The draft has another vocabulary than the model");

    cluster.otherModels.put(DRAFT, config(9, 1000));
    assertThat(problems(drafted(), 2))
        .containsExactly("The attention heads of org/small do not divide among 2 nodes");
  }

  @Test
  void trustInOneCommitDoesNotReachADraftsCode() {
    Recipe trusting =
        new Recipe(
            List.of(),
            Optional.empty(),
            Optional.of(FakeCluster.COMMIT),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Map.of(),
            Map.of(),
            List.of());
    Consumer<Choices> trusted = c -> c.recipes = Map.of(FakeCluster.MODEL, trusting);

    assertThat(cluster.command(Choices.with(trusted), 1)).contains(Trust.FLAG);
    assertThat(cluster.command(Choices.with(trusted.andThen(c -> c.draft = Optional.of(DRAFT))), 1))
        .doesNotContain(Trust.FLAG);
  }

  @Test
  void theImageIsAskedAboutTheDraftsArchitecture() {
    assertThat(
            new Rehearse()
                .rehearsal(cluster.pinned(new Rehearse(), drafted(), 1).inspection(0))
                .question())
        .anyMatch(word -> word.contains("\"draftArchitectures\":[\"SmallForCausalLM\"]"));
  }

  @Test
  void aKindThatVllmLacksAndAFlagBesideTheSettingsAreRefused() {
    assertThatThrownBy(() -> Choices.with(c -> c.speculation = "mtp+ngram"))
        .isInstanceOf(InvalidSetting.class);
    assertThatThrownBy(
            () ->
                Choices.with(
                    c -> {
                      c.speculation = "ngram";
                      c.flags = List.of("--speculative-config.method=mtp");
                    }))
        .hasMessageContaining("cannot be passed");
  }

  private List<String> filesAfter(Step<VllmSettings> step, int node) {
    Scenario<VllmSettings> scenario = cluster.pinned(step, drafted(), 2);
    scenario.converge();
    return scenario.node(node).files().keySet().stream()
        .filter(path -> path.contains(SNAPSHOT))
        .map(path -> path.substring(path.lastIndexOf('/') + 1))
        .toList();
  }

  private static String ofRecipe(Consumer<Choices> edit) {
    return String.join(
        " ", Arguments.of(Choices.with(edit.andThen(c -> c.model = WITH_RECIPE))).words());
  }

  private long bytes(VllmSettings settings) {
    return new VllmSubject()
        .bytesPerNode(cluster.scenario(new CheckModel(), settings, 1).inspection(0))
        .applyAsLong(1);
  }

  private List<String> problems(VllmSettings settings, int nodes) {
    return cluster.scenario(new PreflightModel(), settings, nodes).inspect(0)
            instanceof Finding.NeedsOperator failed
        ? failed.problems().stream().map(Problem::problem).toList()
        : List.of();
  }

  private static String config(int heads, int vocabulary) {
    return """
        {"architectures": ["SmallForCausalLM"], "num_attention_heads": %d, "head_dim": 128,
         "num_hidden_layers": 4, "vocab_size": %d}
        """
        .formatted(heads, vocabulary);
  }

  private static VllmSettings drafted() {
    return Choices.with(c -> c.draft = Optional.of(DRAFT));
  }
}
