package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.testkit.Scenario;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.model.Allowance;
import dev.strixup.vllm.model.MemoryDemand;
import dev.strixup.vllm.model.PreflightModel;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.TransformersFormat;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Models for embedding and reranking. */
class PoolingModelTest {
  private static final String ABSOLUTE = "\"position_embedding_type\": \"absolute\",";

  private final FakeCluster cluster = new FakeCluster();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Qwen3ForCausalLM|false|--seed=1|chat",
        "GPT2LMHeadModel|false|--seed=1|chat",
        "ChatGLMModel|false|--seed=1|chat",
        "BertModel|false|--seed=1|embedding",
        "Qwen3ForCausalLM|true|--seed=1|embedding",
        "Qwen3ForCausalLM|true|--runner generate|chat",
        "Qwen3ForCausalLM|false|--runner pooling|embedding",
        "Qwen3ForCausalLM|false|--convert=embed|embedding",
        "Qwen3ForCausalLM|false|--convert=none|chat",
        "Qwen3ForCausalLM|false|--runner=pooling --convert classify|rerank",
        "Qwen3ForCausalLM|false|--task score|rerank",
        "Qwen3ForCausalLM|false|--task embed|embedding",
        "XLMRobertaForSequenceClassification|false|--seed=1|rerank",
        "Qwen3ForCausalLM|false|--hf_overrides"
            + " {\"architectures\":[\"Qwen3ForSequenceClassification\"]}|rerank"
      })
  void theTaskComesFromTheFilesAndTheFlags(String name, boolean pooled, String flags, String task) {
    model("any", name, "");
    if (pooled) {
      sentenceTransformers();
    }
    VllmSettings settings = Choices.with(c -> c.flags = List.of(flags.split(" ")));

    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), settings, 1);

    scenario.converge();

    assertThat(Choices.usual().supervisor().task(scenario.inspection(0).head())).hasToString(task);
  }

  @Test
  void miniLmGetsTheLimitOfSentenceTransformersAndNoCache() {
    model("bert", "BertModel", ABSOLUTE);
    sentenceTransformers();
    cluster.moreFiles.put("sentence_bert_config.json", "{\"max_seq_length\": 256}");
    ServeCommand serve = command(Choices.usual());

    assertThat(serve.words(0, "")).contains("--max-model-len=256", "--runner=pooling");
    assertThat(MemoryDemand.of(serve.model(), serve.settings(), serve.layout()).cacheBytes())
        .isZero();
    assertThat(refusal(Choices.with(c -> c.context = Optional.of(512)))).contains("limit is 256");
  }

  @ParameterizedTest
  @CsvSource({"8192, 8192", "1000000000000000019884624838656, 32768"})
  void aRerankerGetsItsTokenizersLimit(String limit, int context) {
    model("xlm-roberta", "XLMRobertaForSequenceClassification", ABSOLUTE);
    cluster.moreFiles.put("tokenizer_config.json", "{\"model_max_length\": " + limit + "}");

    assertThat(command(Choices.usual()).words(0, "")).contains("--max-model-len=" + context);
  }

  @Test
  void vllmSetsTheLimitOfAModelThatAnEarlierReleasePinned() {
    model("bert", "BertModel", ABSOLUTE);
    ServeCommand now = command(Choices.usual());
    Model earlier =
        now.model().withConfig(TransformersFormat.parseConfig(cluster.config()).orElseThrow());

    assertThat(
            new ServeCommand(
                    now.settings(), earlier, now.layout(), true, now.files(), Allowance.NONE)
                .words(0, ""))
        .noneMatch(word -> word.startsWith("--max-model-len"));
  }

  @Test
  void aFolderIsJudgedAsARepositoryIs() {
    model("bert", "BertModel", ABSOLUTE);
    VllmSettings settings = Choices.with(c -> c.model = "/srv/m");
    Scenario<VllmSettings> scenario = cluster.scenario(new StartService(), settings, 1);
    scenario
        .node(0)
        .file("/srv/m/config.json", cluster.config())
        .file("/srv/m/model.safetensors", "size 9")
        .file("/srv/m/sentence_bert_config.json", "{\"max_seq_length\": 256}");

    assertThat(ServeCommand.of(scenario.inspection(0), RankLayout.of(settings, 1)).words(0, ""))
        .contains("--max-model-len=256", "--runner=pooling");
  }

  @Test
  void theLayersAfterThePoolingAreFetchedToo() {
    sentenceTransformers();
    cluster.moreFiles.put("2_Dense/model.safetensors", "weights");
    cluster.moreFiles.put("2_Dense/pytorch_model.bin", "the same");
    Model model = command(Choices.usual()).model();

    assertThat(model.files())
        .extracting(ModelFile::name)
        .contains("model.safetensors", "1_Pooling/config.json", "2_Dense/model.safetensors")
        .doesNotContain("2_Dense/pytorch_model.bin");
  }

  @Test
  void aClassifierWithSeveralLabelsIsRefused() {
    model("bert", "BertForSequenceClassification", "\"id2label\": {\"0\": \"a\", \"1\": \"b\"},");

    assertThat(refusal(Choices.usual())).contains("2 labels");
  }

  private void model(String type, String architecture, String more) {
    cluster.moreConfig =
        "\"model_type\": \"%s\", \"architectures\": [\"%s\"], %s"
            .formatted(type, architecture, more);
  }

  private void sentenceTransformers() {
    cluster.moreFiles.put("modules.json", "[]");
    cluster.moreFiles.put("1_Pooling/config.json", "{}");
  }

  private ServeCommand command(VllmSettings settings) {
    return ServeCommand.of(
        cluster.pinned(new StartService(), settings, 1).inspection(0), RankLayout.of(settings, 1));
  }

  private String refusal(VllmSettings settings) {
    Finding finding = cluster.scenario(new PreflightModel(), settings, 1).inspect(0);
    return ((Finding.NeedsOperator) finding).problems().get(0).evidence();
  }
}
