package dev.strixup.vllm.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.containers.Container;
import dev.strixup.serving.service.Notice;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreflightModelTest {
  private static final Secret MISSING = new Secret(Secret.Source.ENV, "MISSING");

  private final FakeCluster cluster = new FakeCluster();

  @TestFactory
  Stream<DynamicTest> itKeepsTheContract() {
    return StepContract.of(() -> fresh(Choices.usual()));
  }

  @Test
  void missingSecretsHideNothingElse() {
    cluster.heads = 9;
    cluster.weightBytes = 2000 * Space.GIB;
    VllmSettings settings =
        Choices.with(
            c -> {
              c.token = Optional.of(MISSING);
              c.secretEnv = Map.of("TOKEN", MISSING);
            });
    assertThat(problems(fresh(settings)))
        .extracting(Problem::problem)
        .containsExactly(
            "No such secret: " + MISSING,
            "No such secret: " + MISSING,
            "The attention heads of org/model do not divide among 2 nodes",
            "The model is too large for the memory of node1",
            "The disk of node1 is too full for the model",
            "The model is too large for the memory of node2",
            "The disk of node2 is too full for the model");
  }

  @Test
  void aContextAboveTheModelsIsRefusedUnlessTheUserStretchesOrWaivesIt() {
    VllmSettings tooLong = Choices.with(c -> c.context = Optional.of(131073));
    VllmSettings stretched =
        Choices.with(
            c -> {
              c.context = tooLong.context();
              c.flags = List.of("--hf-overrides={}");
            });

    assertThat(problems(fresh(tooLong)))
        .extracting(Problem::evidence)
        .containsExactly("It is 131073 tokens, and the model's limit is 131072");
    assertThat(fresh(stretched).inspect(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(fresh(tooLong).waive("context").inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'rope_scaling': null | 4096",
        "'rope_scaling': {'factor': 4.0} | 16384",
        "'rope_parameters': {'factor': 2, 'original_max_position_embeddings': 1024} | 4096",
        "'model_max_length': 8000 | 8000"
      },
      quoteCharacter = '`')
  void aModelMayRaiseItsOwnLimit(String more, long limit) {
    String config = "{'max_position_embeddings': 4096, " + more + "}";

    assertThat(ModelShape.contextLimit(Json.object(config.replace('\'', '"')).orElseThrow()))
        .isEqualTo(limit);
  }

  @Test
  void theNoticeSaysWhatIsReplacedAndDownloaded() {
    Scenario<VllmSettings> other = fresh(Choices.with(c -> c.model = "openai/gpt-oss-20b"));
    assertThat(notice(other))
        .containsExactly("The head downloads 10.0 GiB for openai/gpt-oss-20b.");

    cluster.serve(other.node(0), 0);
    assertThat(notice(other))
        .hasSize(3)
        .startsWith("The model openai/gpt-oss-20b replaces org/model.")
        .anyMatch(line -> line.startsWith("Clients wait while"));
  }

  @Test
  void theNoticeNamesAnotherImageAndIsSilentOnWhatServes() {
    Scenario<VllmSettings> same = fresh(Choices.usual());
    cluster.download(same.node(0), FakeCluster.DEFAULT_CACHE);
    cluster.serve(same.node(0), 0);

    assertThat(notice(same.fact(Notice.WANTED_IMAGE, "registry.test/vllm@sha256:a"))).isEmpty();
    assertThat(notice(same.fact(Notice.WANTED_IMAGE, "other@sha256:b")))
        .hasSize(3)
        .startsWith(
            "The image other@sha256:b replaces the one that serves.",
            "The weights are on the head already.");
  }

  @Test
  void aGateDoesNotHideAFullDisk() {
    cluster.gated = true;
    cluster.freeBytes = Space.GIB;
    assertThat(problems(fresh(Choices.usual())).toString())
        .contains("no token is given", "disk of node1", "disk of node2");
  }

  @Test
  void aSmallGttIsLeftForTheRebootToCure() {
    cluster.weightBytes = 200 * Space.GIB;
    cluster.gttBytes = 64 * Space.GIB;
    assertThat(problems(fresh(Choices.usual()))).isEmpty();
  }

  @Test
  void theImageCountsWhereItSharesTheDiskAndAVolumeGroupIsOffered() {
    cluster.freeBytes = 30 * Space.GIB;
    Scenario<VllmSettings> scenario =
        fresh(Choices.usual())
            .fact("toolbox.bytes-to-pull", "" + 25 * Space.GIB)
            .fact(0, "toolbox.store", "/home/ops/.local/share/containers")
            .fact(1, "toolbox.store", "/data/containers")
            .eachNode(this::twoDisks);
    assertThat(problems(scenario))
        .singleElement()
        .asString()
        .contains("disk of node1", "10.0 GiB for the model, 25.0 GiB for the image")
        .contains("sudo lvextend --resizefs", "/dev/vg/root");
    assertThat(((Finding.Satisfied) scenario.waive("disk-space").inspect(0)).warnings()).isEmpty();
  }

  @Test
  void weightsThatAreThereNeedNeitherTheHubNorTheToken() {
    Scenario<VllmSettings> scenario =
        fresh(Choices.with(c -> c.token = Optional.of(MISSING))).fact(Container.CACHE, "/big/hub");
    cluster.download(scenario.node(0), "/big/hub");
    assertThat(problems(scenario)).isEmpty();
    assertThat(FakeCluster.ran(scenario.node(0), "curl")).isFalse();
  }

  @Test
  void aHubOutOfReachIsNamedUnlessTheHeadCannotAskYet() {
    cluster.hubDown = true;
    Scenario<VllmSettings> scenario = fresh(Choices.usual());
    assertThat(problems(scenario).toString()).contains("no answer from the hub", "sets no proxy");
    scenario.node(0).on("curl", command -> Program.fails(127, "not found"));
    assertThat(problems(scenario)).isEmpty();
  }

  private void twoDisks(FakeNode node) {
    node.on("volume.sh", command -> Program.prints("/dev/vg/root " + 800 * Space.GIB))
        .on(
            "free-space.sh",
            command ->
                Program.prints(
                    command.arguments().size() == 2
                        ? "" + cluster.freeBytes
                        : command.arguments().get(1).substring(0, 5)));
  }

  private static List<String> notice(Scenario<VllmSettings> scenario) {
    Finding.Satisfied found = (Finding.Satisfied) scenario.inspect(0);
    return found.facts().getOrDefault("vllm.notice", "").lines().toList();
  }

  private Scenario<VllmSettings> fresh(VllmSettings settings) {
    return cluster
        .scenario(new PreflightModel(), settings, 2)
        .fact(Container.CACHE, FakeCluster.DEFAULT_CACHE);
  }

  private static List<Problem> problems(Scenario<VllmSettings> scenario) {
    Finding finding = scenario.inspect(0);
    assertThat(finding).isInstanceOfAny(Finding.Satisfied.class, Finding.NeedsOperator.class);
    return finding instanceof Finding.NeedsOperator parked ? parked.problems() : List.of();
  }
}
