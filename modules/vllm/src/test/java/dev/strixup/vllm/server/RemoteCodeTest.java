package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.model.CheckModel;
import dev.strixup.vllm.model.PreflightModel;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.Recipes;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteCodeTest {
  private static final String FLAG = "--trust-remote-code";
  private static final String FORMER = "openai/gpt-oss-20b";
  private static final String CONFIG = Choices.usual().names().unit().folder() + "/service.json";

  private final FakeCluster cluster = new FakeCluster();

  @Test
  void noShippedRecipeTrustsCode() {
    assertThat(Recipes.models(Map.of()))
        .map(model -> Recipes.of(model, Map.of()))
        .allMatch(recipe -> recipe.trustRemoteCode().isEmpty() && !recipe.flags().contains(FLAG));
  }

  @ParameterizedTest
  @CsvSource({
    "gpt_oss, GptOssForCausalLM",
    "deepseek_v4, DeepseekV4ForCausalLM",
    "qwen3_5_moe, Qwen3_5MoeForConditionalGeneration",
    "minimax_m2, MiniMaxM2ForCausalLM"
  })
  void codeThatVllmHasItselfIsNeitherRefusedNorRun(String type, String architecture) {
    withCode(type, architecture, "");

    assertThat(preflight(c -> {})).isInstanceOf(Finding.Satisfied.class);
    assertThat(command(started(c -> {}))).doesNotContain(FLAG);
  }

  @ParameterizedTest
  @CsvSource({"novel, LlamaForCausalLM, model type novel", "llama, Novel, architecture Novel"})
  void codeThatIsNeededIsRefusedBeforeAnyChange(String type, String architecture, String why) {
    withCode(type, architecture, "other/code--");

    assertThat(refusal(c -> {}).evidence()).contains(why, "newest code of other/code");
    assertThat(refusal(c -> {}).remedy()).contains("\ntrust-remote-code: true");
    assertThat(cluster.scenario(new CheckModel(), Choices.usual(), 2).inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"AutoTokenizer\": [\"t.T\", null]}", "[\"t.T\", null]"})
  void aTokenizerThatIsOnlyCodeIsRefused(String map) {
    withCode("kimi_k2", "DeepseekV3ForCausalLM", "");
    cluster.moreFiles.put(
        "tokenizer_config.json",
        "{\"tokenizer_class\": \"TikTokenTokenizer\", \"auto_map\": %s}".formatted(map));

    assertThat(refusal(c -> {}).evidence()).contains("tokenizer TikTokenTokenizer");
  }

  @Test
  void theClusterFileAllowsItByTheSettingOrTheFlagButNotByAWaiver() {
    withCode("novel", "Novel", "");

    assertThat(command(started(c -> c.trust = Optional.of(true)))).contains(FLAG);
    assertThat(command(started(c -> c.flags = List.of(FLAG)))).containsOnlyOnce(FLAG);
    assertThat(preflight(c -> c.flags = List.of("--trust_remote_code")))
        .isInstanceOf(Finding.Satisfied.class);
    assertThat(refusal(c -> c.flags = List.of(FLAG, "--no-trust-remote-code"))).isNotNull();
    Scenario<VllmSettings> waived =
        cluster.scenario(new CheckModel(), Choices.usual(), 2).waive("remote-code");
    assertThat(waived.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(command(again(waived.node(0), c -> {}))).doesNotContain(FLAG);
  }

  @Test
  void aRecipeTrustsItsCommitAndNothingBeyondIt() {
    Consumer<Choices> pinned = c -> c.recipes = Map.of(c.model, trusting(FakeCluster.COMMIT));
    withCode("novel", "Novel", "");
    assertThat(command(started(pinned))).contains(FLAG);

    for (String flag :
        List.of("--code-revision=main", "--tokenizer=a/b", "--speculative-config.model=a/b")) {
      cluster.moreConfig =
          cluster.moreConfig.replace("novel", "llama").replace("Novel", "BertModel");
      assertThat(command(started(pinned.andThen(c -> c.flags = List.of(flag)))))
          .doesNotContain(FLAG);
    }
    withCode("novel", "Novel", "other/code--");
    assertThat(refusal(pinned).evidence()).contains("other/code");
    withCode("novel", "Novel", "");
    cluster.moreConfig += "\"vision_config\": {\"auto_map\": {\"AutoModel\": \"deep/code--v.V\"}},";
    assertThat(refusal(pinned).evidence()).contains("deep/code");
    withCode("novel", "Novel", "");
    cluster.commit = "d".repeat(40);
    assertThat(refusal(pinned).evidence()).contains("trusts only the code of commit ccc");
    assertThatThrownBy(() -> trusting("main")).hasMessageContaining("is not a commit");
  }

  @Test
  void aCommitThatAnEarlierReleaseServesKeepsItsTrust() {
    FakeNode head = servedByAnEarlierRelease(FORMER);
    Consumer<Choices> same = c -> c.model = FORMER;
    Scenario<VllmSettings> preflight =
        cluster.scenario(new PreflightModel(), Choices.with(same), 2);
    head.files().forEach(preflight.node(0)::file);

    assertThat(preflight.inspect(0)).isInstanceOf(Finding.Satisfied.class);
    FakeNode restarted = again(head, same.andThen(c -> c.context = Optional.of(4096)));
    assertThat(command(restarted)).contains(FLAG, "--max-model-len=4096");
    assertThat(command(again(restarted, same))).contains(FLAG);
    assertThat(command(again(head, same.andThen(c -> c.trust = Optional.of(false)))))
        .doesNotContain(FLAG);
  }

  @Test
  void noOtherCommitInheritsThatTrust() {
    FakeNode head = servedByAnEarlierRelease(FORMER);
    cluster.commit = "d".repeat(40);
    VllmSettings newer =
        Choices.with(
            c -> {
              c.model = FORMER;
              c.revision = "next";
            });
    Scenario<VllmSettings> preflight = cluster.scenario(new PreflightModel(), newer, 2);
    head.files().forEach(preflight.node(0)::file);
    assertThat(preflight.inspect(0)).isInstanceOf(Finding.NeedsOperator.class);
  }

  @Test
  void thatTrustOutlastsAFailedTrialOfAnotherModel() {
    FakeNode head = servedByAnEarlierRelease(FORMER);
    head.file(CONFIG, "{}");

    assertThat(command(again(head, c -> c.model = FORMER)))
        .contains(FLAG, "--env=HF_HUB_OFFLINE=1");
  }

  @Test
  void aPastedFlagDoesNotOverruleTheSetting() {
    Problem refusal =
        refusal(
            c -> {
              c.trust = Optional.of(false);
              c.flags = List.of("--seed 1 " + FLAG);
            });

    assertThat(refusal.problem()).contains("is false, but the flags have");
  }

  @Test
  void trustThatTheClusterFileGaveEndsWithItsLine() {
    assertThat(command(again(servedByAnEarlierRelease(FakeCluster.MODEL), c -> {})))
        .doesNotContain(FLAG);
    assertThat(command(again(startedWithTrust(FORMER), c -> c.model = FORMER)))
        .doesNotContain(FLAG);
  }

  /** Both earlier releases kept the bare config.json in the pin, and the command in the config. */
  private FakeNode servedByAnEarlierRelease(String model) {
    FakeNode head = startedWithTrust(model);
    Map.copyOf(head.files())
        .forEach(
            (path, text) -> {
              if (path.contains("strixup/models/")) {
                JsonObject pin = Json.object(text).orElseThrow();
                pin.getObject("config").keySet().removeIf(key -> key.startsWith("strixup"));
                head.file(path, JsonWriter.string(pin));
              }
            });
    return head;
  }

  private FakeNode startedWithTrust(String model) {
    withCode("novel", "Novel", "");
    return started(
        c -> {
          c.model = model;
          c.trust = Optional.of(true);
        });
  }

  private void withCode(String type, String architecture, String repository) {
    cluster.moreConfig =
        """
        "model_type": "%s", "architectures": ["%s"],
        "auto_map": {"AutoConfig": "%3$sc.C", "AutoModelForCausalLM": "%3$sm.M"},
        """
            .formatted(type, architecture, repository);
  }

  private static Recipe trusting(String commit) {
    return new Recipe(
        List.of(),
        Optional.empty(),
        Optional.of(commit),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Map.of(),
        Map.of(),
        List.of());
  }

  private Finding preflight(Consumer<Choices> edit) {
    return cluster.scenario(new PreflightModel(), Choices.with(edit), 2).inspect(0);
  }

  private Problem refusal(Consumer<Choices> edit) {
    return ((Finding.NeedsOperator) preflight(edit)).problems().get(0);
  }

  private FakeNode started(Consumer<Choices> edit) {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), Choices.with(edit), 2);
    scenario.converge();
    return scenario.node(0);
  }

  /** The head after an apply of other settings to what this head holds. */
  private FakeNode again(FakeNode head, Consumer<Choices> edit) {
    Scenario<VllmSettings> scenario = cluster.scenario(new StartService(), Choices.with(edit), 2);
    head.files().forEach(scenario.node(0)::file);
    scenario.converge();
    return scenario.node(0);
  }

  private static List<String> command(FakeNode head) {
    JsonObject config = Json.object(head.files().getOrDefault(CONFIG, "")).orElseThrow();
    return Json.list(config.getObject("stages"), "server", String.class);
  }
}
