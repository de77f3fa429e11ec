package dev.strixup.llama.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.Gguf;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.ModelFile;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckModelTest {
  private final FakeCluster cluster = new FakeCluster();

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return Stream.concat(
        StepContract.of(() -> cluster.scenario(new CheckModel(), Choices.usual(), 2)),
        StepContract.of(() -> cluster.scenario(new PreflightModel(), Choices.usual(), 2)));
  }

  @ParameterizedTest
  @CsvSource({
    "q4_k_m, auto, mmproj-F16.gguf model-Q4_K_M.gguf",
    "Q4_K_M, none, model-Q4_K_M.gguf",
    "model-Q4_K_M, mmproj-BF16.gguf, mmproj-BF16.gguf model-Q4_K_M.gguf",
    "Q6_K_XL, none, UD-Q6_K_XL/model-UD-Q6_K_XL-00001-of-00002.gguf"
        + " UD-Q6_K_XL/model-UD-Q6_K_XL-00002-of-00002.gguf"
  })
  void aQuantisationBringsItsPartsAndAProjector(String word, String projector, String files) {
    LlamaSettings settings =
        Choices.with(
            c -> {
              c.model = FakeCluster.REPOSITORY + ":" + word;
              c.projector = projector;
            });
    Node head = cluster.pinned(new CheckModel(), settings, 2).inspection(0).head();

    assertThat(new ServedModel(settings).require(head).files())
        .extracting(ModelFile::name)
        .containsExactly(files.split(" "));
  }

  @ParameterizedTest
  @CsvSource({"'', has 3 quantisations", ":F16, no quantisation called F16"})
  void aQuantisationThatIsMissingOrUnknownListsTheChoices(String suffix, String words) {
    Problem problem = refusal(c -> c.model = FakeCluster.REPOSITORY + suffix);

    assertThat(problem.problem()).contains(words);
    assertThat(problem.evidence())
        .isEqualTo("Q4_K_M (60.0 GiB), UD-Q6_K_XL (130.0 GiB), BF16 (400.0 GiB)");
    assertThat(problem.remedy()).endsWith("model: org/model-GGUF:UD-Q6_K_XL");
  }

  @Test
  void anAmbiguousQuantisationListsNamesThatAreNot() {
    cluster.files.put("draft-Q4_K_M.gguf", 1);

    assertThat(refusal(c -> {}).evidence())
        .isEqualTo("draft-Q4_K_M (1.0 GiB), model-Q4_K_M (60.0 GiB)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"mtp-model", "MTP/mtp-model", "dflash-model", "model-eagle3", "dspark-model"})
  void aDraftIsNoQuantisation(String draft) {
    cluster.files.put(draft + "-Q4_K_M.gguf", 1);
    cluster.files.put(draft + "-Q8_0.gguf", 1);
    List<Node> nodes = cluster.scenario(new CheckModel(), Choices.usual(), 2).inspection(0).nodes();

    assertThat(nodes(c -> {})).isEqualTo("1");
    assertThat(refusal(c -> c.model = FakeCluster.REPOSITORY + ":Q8_0").problem())
        .contains("no quantisation called Q8_0");
    assertThat(new QuantisationTable(Choices.usual(), nodes).table().rows()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mtp-builds/model", "model-MTP", "model-mtp"})
  void aWholeModelWithLayersForSpeculationIsNoDraft(String name) {
    cluster.files.clear();
    cluster.files.put(name + "-Q4_K_M.gguf", 60);

    assertThat(nodes(c -> {})).isEqualTo("1");
  }

  @Test
  void aRepositoryWithOneQuantisationNeedsNoName() {
    cluster.files.keySet().retainAll(List.of("model-Q4_K_M.gguf"));

    assertThat(nodes(c -> c.model = FakeCluster.REPOSITORY)).isEqualTo("1");
  }

  @Test
  void eachQuantisationHasAPinOfItsOwn() {
    Node head = cluster.pinned(new CheckModel(), Choices.usual(), 2).inspection(0).head();
    LlamaSettings other = Choices.with(c -> c.model = FakeCluster.REPOSITORY + ":BF16");

    assertThat(new ServedModel(other).known(head)).isEmpty();
  }

  @Test
  void itTakesAsFewNodesAsItFitsOnUnlessToldOtherwise() {
    assertThat(nodes(c -> {})).isEqualTo("1");
    assertThat(nodes(c -> c.model = FakeCluster.REPOSITORY + ":Q6_K_XL")).isEqualTo("2");
    assertThat(nodes(c -> c.context = Optional.of(500_000))).isEqualTo("2");
    assertThat(
            nodes(
                c -> {
                  c.context = Optional.of(500_000);
                  c.flags = List.of("-ctk", "q8_0", "--cache_type_v", "q8_0");
                }))
        .isEqualTo("1");
    assertThat(nodes(c -> c.nodes = Optional.of("all"))).isEqualTo("3");
  }

  @Test
  void thePlanSaysHowTheModelFitsBeforeItIsDownloaded() {
    Finding finding = cluster.scenario(new CheckModel(), Choices.usual(), 2).inspect(0);

    assertThat(((Finding.Drift) finding).changes().get(0).diff())
        .endsWith("takes 65.0 GiB of 109.6 GiB on 1 node(s)");
  }

  @Test
  void whatDoesNotFitSaysWhatWould() {
    assertThat(refusal(c -> c.model = FakeCluster.REPOSITORY + ":BF16").problem())
        .isEqualTo("The model is too large for the memory of 3 node(s)");
    assertThat(refusal(c -> c.context = Optional.of(9_000_000)).remedy())
        .startsWith("Lower llama.context");
    assertThat(
            refusal(
                    c -> {
                      c.model = FakeCluster.REPOSITORY + ":Q6_K_XL";
                      c.nodes = Optional.of("1");
                    })
                .remedy())
        .startsWith("It fits on 2");
    cluster.freeBytes = Space.GIB;
    assertThat(refusal(c -> {}).problem()).contains("disk of node1 is too full");
  }

  @Test
  void aMissingPartOrProjectorAndADamagedFileAreNamed() {
    assertThat(refusal(c -> c.projector = "eyes.gguf").evidence()).contains("mmproj-F16.gguf");
    cluster.files.remove("UD-Q6_K_XL/model-UD-Q6_K_XL-00002-of-00002.gguf");
    assertThat(refusal(c -> c.model = FakeCluster.REPOSITORY + ":Q6_K_XL").problem())
        .contains("1 of the 2 parts");
    cluster.header = "<html>sign in".getBytes(UTF_8);
    assertThat(refusal(c -> {}).problem()).contains("does not start as a GGUF file");
    cluster.files.keySet().retainAll(List.of("README.md"));
    assertThat(refusal(c -> {}).remedy()).contains("\"vllm:\"");
  }

  @Test
  void aGatedModelNeedsItsToken() {
    cluster.gated = true;

    assertThat(refusal(c -> {}).remedy()).contains("llama.hf-token");
    assertThat(nodes(c -> c.token = Optional.of(FakeCluster.SECRET))).isEqualTo("1");
  }

  @Test
  void aSecretThatWouldSetASecondVariableIsRefusedAndNotRepeated() {
    cluster.secret = "hunter2\nOTHER=1";

    assertThat(refusal(c -> c.secretEnv = Map.of("TOKEN", FakeCluster.SECRET)).toString())
        .contains("llama.secret-env.TOKEN must be one line")
        .doesNotContain("hunter2");
  }

  @Test
  void anyPartOfAFileOnTheHeadStandsForAllItsPartsAndNoOtherFile() {
    LlamaSettings settings = Choices.with(c -> c.model = "/srv/my model-00002-of-00002.gguf");
    Scenario<LlamaSettings> scenario = cluster.scenario(new CheckModel(), settings, 2);
    for (String name :
        List.of("my model-00001-of-00002", "my model-00002-of-00002", "mmproj", "other")) {
      scenario.node(0).file("/srv/" + name + ".gguf", "10");
    }

    assertThat(new ServedModel(settings).require(scenario.inspection(0).head()).files())
        .extracting(ModelFile::name)
        .containsExactly("my model-00001-of-00002.gguf", "my model-00002-of-00002.gguf");
    assertThat(refusal(c -> c.model = "/srv/none.gguf").problem())
        .contains("no model at /srv/none.gguf");
  }

  @Test
  void aContextAboveTheModelsIsRefusedUnlessSlotsShareItOrItIsStretched() {
    cluster.header = Gguf.header("block_count=2 context_length=4096");

    assertThat(refusal(c -> c.context = Optional.of(8192)).remedy())
        .startsWith("Lower llama.context to 4096");
    for (String option : List.of("-np", "--rope-scale")) {
      assertThat(
              nodes(
                  c -> {
                    c.context = Optional.of(8192);
                    c.flags = List.of(option, "2");
                  }))
          .isEqualTo("1");
    }
  }

  @Test
  void theNoticeNamesTheOtherEnginesModelAndCountsOnlyTheChosenFiles() {
    Scenario<LlamaSettings> scenario = cluster.scenario(new PreflightModel(), Choices.usual(), 2);
    String running = "{\"config\": {\"model\": \"org/old\"}}";
    scenario.node(0).on("running.sh", command -> Program.prints(running));

    assertThat(((Finding.Satisfied) scenario.inspect(0)).facts().get("llama.notice").lines())
        .hasSize(3)
        .startsWith(
            "The model org/model-GGUF:Q4_K_M replaces org/old.",
            "The head downloads 61.0 GiB for org/model-GGUF:Q4_K_M.");
  }

  @Test
  void modelsListsEachQuantisationAndWhereItFits() {
    List<Node> nodes = cluster.scenario(new CheckModel(), Choices.usual(), 2).inspection(0).nodes();

    assertThat(new QuantisationTable(Choices.usual(), nodes).table().rows())
        .containsExactly(
            List.of("org/model-GGUF:Q4_K_M", "61.0 GiB", "yes, on 1 node(s)"),
            List.of("org/model-GGUF:UD-Q6_K_XL", "131.0 GiB", "yes, on 2 node(s)"),
            List.of("org/model-GGUF:BF16", "401.0 GiB", "no"));
  }

  private String nodes(Consumer<Choices> edit) {
    Finding finding = cluster.scenario(new CheckModel(), Choices.with(edit), 3).converge().get(0);
    return ((Finding.Satisfied) finding).facts().getOrDefault(ServedModel.NODES, "");
  }

  /** What is said before the first change. */
  private Problem refusal(Consumer<Choices> edit) {
    Finding finding = cluster.scenario(new PreflightModel(), Choices.with(edit), 3).inspect(0);
    return ((Finding.NeedsOperator) finding).problems().get(0);
  }
}
