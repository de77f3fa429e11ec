package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.InvalidSetting;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.testkit.LocalNode;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.model.Allowance;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.TransformersFormat;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.FlagFiles;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.Recipes;
import dev.strixup.vllm.settings.VllmSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServeCommandTest {
  private static final String DEEPSEEK = "deepseek-ai/DeepSeek-V4-Flash-0731";

  @Test
  void aModelWithoutARecipeGetsSafeDefaults() {
    assertThat(words(Choices.usual(), 2, 0))
        .contains(
            "--enforce-eager",
            "--uds=/run/strixup/sockets/vllm.sock",
            "--max-model-len=32768",
            "--tensor-parallel-size=2",
            "--distributed-executor-backend=ray")
        .doesNotContain("--trust-remote-code");
  }

  @Test
  void aServedNameComesBeforeTheModelsOwn() {
    assertThat(words(Choices.with(c -> c.servedName = Optional.of("local")), 2, 0))
        .containsSequence("--served-model-name", "local", FakeCluster.MODEL);
  }

  @Test
  void theRenamedLlamaHasItsRecipeUnderBothNames() {
    assertThat(Recipes.of("meta-llama/Llama-3.1-8B-Instruct", Map.of()))
        .isEqualTo(Recipes.of("meta-llama/Meta-Llama-3.1-8B-Instruct", Map.of()))
        .extracting(Recipe::toolParser)
        .isEqualTo(Optional.of("llama3_json"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"kv_lora_rank\": 512}|false",
        "{\"text_config\": {\"kv_lora_rank\": 512}}|false",
        "{\"language_config\": {\"kv_lora_rank\": 512}}|false",
        "{\"compress_ratios\": [0, 4]}|false",
        "{\"kv_lora_rank\": null}|true"
      })
  void vllmChoosesTheBackendForLatentAttention(String config, boolean triton) {
    Model model = new Model("org/m", "0", List.of(), Json.object(config).orElseThrow());
    RankLayout layout = RankLayout.of(Choices.usual(), 1);

    assertThat(
            new ServeCommand(
                    Choices.usual(), model, layout, true, files(Choices.usual()), Allowance.NONE)
                .words(0, ""))
        .filteredOn(word -> word.startsWith("--attention-backend"))
        .isEqualTo(triton ? List.of("--attention-backend=TRITON_ATTN") : List.of());
  }

  @Test
  void aRefusedBackendIsAKnownCauseBesideTheSharedOnes() {
    String refused =
        "ValueError: Selected backend AttentionBackendEnum.TRITON_ATTN is not valid for this"
            + " configuration. Reason: ['MLA not supported']";

    assertThat(
            VllmService.knownErrors()
                .firstIn(new LocalNode(Path.of(".")), refused)
                .orElseThrow()
                .remedy())
        .contains("attention-backend: auto");
    assertThat(
            VllmService.knownErrors()
                .firstIn(new LocalNode(Path.of(".")), "`trust_remote_code=True`"))
        .isPresent();
  }

  @Test
  void onlyTheSupervisorEndsASlowStep() {
    assertThat(command(Choices.usual(), 2).variables(Map.of()))
        .containsEntry("VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS", "86400")
        .containsEntry("RAY_CGRAPH_get_timeout", "86400");
  }

  @Test
  void aRecipesVariablesFollowTheSplit() {
    VllmSettings settings = Choices.with(c -> c.model = DEEPSEEK);
    assertThat(command(settings, 2).variables(Map.of()))
        .containsEntry("VLLM_GFX1X_W8A8_BF16", "1")
        .containsEntry("VLLM_ROCM_USE_AITER", "1");
    assertThat(command(settings, 1).variables(Map.of())).containsEntry("VLLM_GFX1X_W8A8_BF16", "0");
    assertThat(words(settings, 2, 0))
        .contains("--kv-cache-memory-bytes=6442450944")
        .noneMatch(word -> word.startsWith("--attention-backend"));
  }

  @Test
  void theUsersRecipeChangesOnlyWhatItNames() {
    Recipe own =
        new Recipe(
            List.of(2),
            Optional.empty(),
            Optional.empty(),
            Optional.of(false),
            Optional.of("none"),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Map.of(),
            Map.of(),
            List.of());
    VllmSettings settings =
        Choices.with(
            c -> {
              c.model = "openai/gpt-oss-120b";
              c.recipes = Map.of(c.model, own);
              c.flags = List.of("--max-num-seqs=2");
            });
    assertThat(words(settings, 2, 0))
        .contains("--tensor-parallel-size=2", "--reasoning-parser=openai_gptoss")
        .containsSubsequence("--max-num-seqs=64", "--max-num-seqs=2")
        .doesNotContain("--enforce-eager", "--enable-auto-tool-choice");
  }

  @Test
  void aRecipeForOneNodeServesOnTheHeadAlone() {
    assertThat(RankLayout.of(Choices.with(c -> c.model = "openai/gpt-oss-120b"), 2))
        .isEqualTo(new RankLayout(1, 1, false, 1));
  }

  @Test
  void sizesThatTheClusterOrTheRecipeRuleOutAreRefused() {
    assertThatThrownBy(() -> RankLayout.of(Choices.with(c -> c.tensor = Optional.of(4)), 2))
        .hasMessageContaining("needs 4 nodes");
    assertThatThrownBy(
            () -> RankLayout.of(Choices.with(c -> c.model = "cyankiwi/MiniMax-M2.7-AWQ-4bit"), 1))
        .hasMessageContaining("needs 2 nodes");
    VllmSettings wide =
        Choices.with(
            c -> {
              c.model = DEEPSEEK;
              c.tensor = Optional.of(4);
            });
    assertThatThrownBy(() -> RankLayout.of(wide, 4))
        .hasMessageContaining("allows tensor parallel [1, 2]");
  }

  @Test
  void nativeWorkersAreHeadless() {
    assertThat(words(Choices.with(c -> c.executor = VllmSettings.Executor.NATIVE), 2, 1))
        .contains("--headless", "--nnodes=2", "--node-rank=1", "--master-addr=192.168.100.1")
        .noneMatch(word -> word.startsWith("--uds"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--host=0.0.0.0",
        "--hos",
        "--api_key=x",
        "-tp",
        "--tensor_parallel_size",
        "--dtype half --api-key x"
      })
  void flagsCannotGoBehindASettingsBack(String flag) {
    assertThatThrownBy(() -> Choices.with(c -> c.flags = List.of(flag)))
        .isInstanceOf(InvalidSetting.class);
  }

  @Test
  void aPastedAddressAndAPastedCommandBecomeSettingsAndWords() {
    VllmSettings settings =
        Choices.with(
            c -> {
              c.model = "https://huggingface.co/org/name/blob/v2/config.json";
              c.flags =
                  List.of(
                      "vllm serve org/name -tp 2 --max_model_len=4096 --port 8000 \\\n"
                          + "  --gpu-memory-utilization 0.90 --hf-overrides '{\"a\": 1}' --seed=1");
            });

    assertThat(List.of(settings.model(), settings.revision())).containsExactly("org/name", "v2");
    assertThat(settings.tensorParallel()).contains(2);
    assertThat(settings.context()).contains(4096);
    assertThat(settings.flags()).containsExactly("--hf-overrides", "{\"a\": 1}", "--seed=1");
  }

  @Test
  void anotherModelInTheFlagsAndAPartOfARepositoryAreRefused() {
    assertThatThrownBy(() -> Choices.with(c -> c.flags = List.of("vllm serve other/name --seed=1")))
        .hasMessageContaining("do not start with an option");
    assertThatThrownBy(() -> Choices.with(c -> c.model = "hf.co/org/name/tree/main/original"))
        .hasMessageContaining("not its part original");
    assertThatThrownBy(() -> Choices.with(c -> c.model = "hf.co/org/name/blob/main/a.gguf"))
        .hasMessageContaining("GGUF");
  }

  @Test
  void aTemplateOnTheHeadIsForTheHeadsServerAndAnAdapterIsOutOfOtherRanksReach(@TempDir Path home)
      throws IOException {
    String file = Files.writeString(home.resolve("a.jinja"), "").toString();
    FlagFiles template = files(home, "--chat-template ~/a.jinja --seed 1");

    assertThat(template.flagsOf(0)).containsExactly("--chat-template", file, "--seed", "1");
    assertThat(template.flagsOf(1)).containsExactly("--seed", "1");
    assertThat(template.outOfReach()).isEmpty();
    assertThat(files(home, "--lora-modules a=" + file).outOfReach()).isPresent();
  }

  private static FlagFiles files(Path home, String flags) {
    return files(new LocalNode(home), Choices.with(c -> c.flags = List.of(flags)));
  }

  private static FlagFiles files(VllmSettings settings) {
    return files(new LocalNode(Path.of("unused")), settings);
  }

  private static FlagFiles files(LocalNode head, VllmSettings settings) {
    return new FlagFiles(
        NamedFiles.on(head, VllmEngine.INSTANCE.flags(settings), FlagFiles.WRITERS));
  }

  @Test
  void theServerGetsNoneOfTheGatewaysSettings() {
    VllmSettings exposed =
        Choices.with(
            c -> {
              c.listen = "0.0.0.0";
              c.key = Optional.of(FakeCluster.SECRET);
            });

    assertThat(words(exposed, 2, 0))
        .isEqualTo(words(Choices.usual(), 2, 0))
        .noneMatch(word -> word.matches("--(host|port).*"));
  }

  @Test
  void aSecretIsRefusedAmongTheVariables() {
    assertThatThrownBy(() -> Choices.with(c -> c.env = Map.of("HF_TOKEN", "x")))
        .hasMessageContaining("is a secret");
  }

  /** The lab hands that file to real vLLM's parser. With -Drecord the test rewrites it. */
  @Test
  void everyRecipesCommandLineIsAsRecorded() throws IOException {
    StringBuilder lines = new StringBuilder();
    for (String model : Recipes.models(Map.of())) {
      lines.append(JsonWriter.string(words(Choices.with(c -> c.model = model), 2, 0))).append('\n');
    }
    Path recorded = Path.of("src/test/resources/command-lines.jsonl");
    if (Boolean.getBoolean("record")) {
      Files.writeString(recorded, lines);
    }
    assertThat(recorded).hasContent(lines.toString());
  }

  private static List<String> words(VllmSettings settings, int nodes, int rank) {
    return command(settings, nodes).words(rank, "192.168.100.1");
  }

  private static ServeCommand command(VllmSettings settings, int nodes) {
    JsonObject config = TransformersFormat.parseConfig(new FakeCluster().config()).orElseThrow();
    Model model = new Model(settings.model(), "0", List.of(), config);
    return new ServeCommand(
        settings, model, RankLayout.of(settings, nodes), true, files(settings), Allowance.NONE);
  }
}
