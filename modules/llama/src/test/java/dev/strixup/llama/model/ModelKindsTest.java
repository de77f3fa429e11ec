package dev.strixup.llama.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.Gguf;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Models that are not plain transformers for chat. */
class ModelKindsTest {
  private static final String BERT =
      "block_count=6 context_length=512 embedding_length=384 attention.head_count=12"
          + " attention.causal=0";
  private static final String DECODER = "block_count=47 context_length=32768";
  private static final String N_GRAMS = DECODER + " ple.ngram_size=3";
  private static final long MIB = 1 << 20;

  private final FakeCluster cluster = new FakeCluster();

  @ParameterizedTest
  @CsvSource({
    DECODER + ", a, '', chat",
    DECODER + ", a, --embeddings, chat",
    DECODER + ", a, --embedding --pooling last, embedding",
    DECODER + ", a, --reranking, rerank",
    DECODER + ", a, --pooling mean --rerank, rerank",
    DECODER + ", a, --rerank --pooling mean, embedding",
    DECODER + " pooling_type=3, a, '', embedding",
    DECODER + " pooling_type=4, cls.output.weight, --embeddings, rerank",
    BERT + " pooling_type=2 classifier.output_labels=1, a, '', embedding",
    BERT + ", a, '', embedding",
    BERT + ", a, --pooling rank, rerank",
    BERT + ", cls.weight, '', rerank"
  })
  void theTaskComesFromTheHeaderAndTheFlags(String keys, String tensor, String flags, String task) {
    cluster.header = Gguf.header(keys, 100_000, tensor + " 0 1 0");

    assertThat(task(settings(flags))).hasToString(task);
  }

  @Test
  void aRerankerWhoseTensorsAreOutOfReachIsKnownByItsLabelsOrName() {
    cluster.header = Gguf.header(BERT + " classifier.output_labels=1", 300_000, "cls.weight 0 1 0");
    assertThat(task(settings(""))).isEqualTo(Task.RERANK);

    cluster.header = Gguf.header(BERT, 300_000, "cls.weight 0 1 0");
    assertThat(task(Choices.with(c -> c.model = "org/bge-reranker:Q4_K_M"))).isEqualTo(Task.RERANK);
  }

  @Test
  void theServerIsToldItsTaskAndAPoolingTypeThatTheHeaderLacks() {
    cluster.header = Gguf.header(BERT, 100_000, "a 0 1 0");
    assertThat(new ServedModel(settings("")).taskOptions(pinned(settings(""))))
        .containsExactly("--embeddings", "--pooling", "mean");

    cluster.header = Gguf.header(BERT + " pooling_type=2", 100_000, "a 0 1 0");
    assertThat(new ServedModel(settings("")).taskOptions(pinned(settings(""))))
        .containsExactly("--embeddings");
  }

  @Test
  void aChatModelKeepsItsContextAndBatchWhenFlagsMakeItEmbedToo() {
    MemoryDemand both = demand(settings("--embeddings --pooling mean"));

    assertThat(List.of(both.context(), both.batch())).containsExactly(32768L, 0L);
  }

  @Test
  void aContextOfZeroIsTheModelsOwn() {
    assertThat(MemoryDemand.of(pinned(settings("")), settings("-c 0")).context())
        .isEqualTo(9_000_000);
  }

  @Test
  void anEncoderHasNoCacheAndRoomForAWholeInputInEachSlot() {
    cluster.header = Gguf.header(BERT + " pooling_type=1");

    assertThat(demand(settings("")))
        .isEqualTo(new MemoryDemand(61 * Space.GIB, 2 * MIB, 0, 512, 512));
    assertThat(demand(settings("-np 4")))
        .isEqualTo(new MemoryDemand(61 * Space.GIB, 2 * MIB, 0, 2048, 512));
  }

  @Test
  void deepSeekV4KeepsOneKeyForSeveralTokensInEachSlot() {
    cluster.header =
        Gguf.header(
            "block_count=43 context_length=1048576 attention.head_count=64"
                + " attention.head_count_kv=1 attention.key_length=512 attention.value_length=512"
                + " attention.sliding_window=128 attention.indexer.key_length=128"
                + " attention.compress_ratios=0,0,4"
                + ",128,4".repeat(20));
    ModelShape shape = new ModelShape(pinned(settings("")).config());

    // 21 layers of 320 MiB, 20 of 8 MiB, and a window of 2.5 MiB in all 43.
    assertThat(new ContextMemory(shape, 262_144, List.of()).cacheBytes() / MIB).isEqualTo(6987);
    assertThat(new ContextMemory(shape, 262_144, List.of("-np", "1")).cacheBytes() / MIB)
        .isEqualTo(1746);
  }

  @Test
  void theHeadTakesFewerLayersForItsNGramTable() {
    LlamaSettings large = Choices.with(c -> c.model = FakeCluster.REPOSITORY + ":Q6_K_XL");
    assertThat(facts(large, 2)).doesNotContainKey(ServedModel.TENSOR_SPLIT);

    nGramTable(50);

    // Of 109.6 GiB on each node, the head has 59.6 left.
    assertThat(facts(large, 2)).containsEntry(ServedModel.TENSOR_SPLIT, "31,17");
    assertThat(
            facts(
                Choices.with(
                    c -> {
                      c.model = large.model();
                      c.nodes = Optional.of("all");
                    }),
                3))
        .containsEntry(ServedModel.TENSOR_SPLIT, "19,19,10");
  }

  @Test
  void aTableThatTheHeadCannotHoldIsRefusedThoughTheSumFits() {
    nGramTable(115);
    String model = FakeCluster.REPOSITORY + ":Q6_K_XL";

    Finding finding =
        cluster.scenario(new PreflightModel(), Choices.with(c -> c.model = model), 3).inspect(0);

    assertThat(((Finding.NeedsOperator) finding).problems().get(0).problem())
        .startsWith("The head has too little memory");
    LlamaSettings lazy =
        Choices.with(
            c -> {
              c.model = model;
              c.flags = List.of("--lazy-mode", "on");
            });
    assertThat(facts(lazy, 3)).containsEntry(ServedModel.NODES, "1");
  }

  @ParameterizedTest
  @CsvSource({
    // One checkpoint of a slot takes 800 MiB.
    "1024, '', 2, 6400",
    "1024, -np 1, 5, 4000",
    "1024, -ctxcp 8, '', 25600",
    "1024, --swa-full, '', 0",
    "32, '', '', 3200"
  })
  void checkpointsOfSlidingWindowsAreLimitedAndChargedToTheHead(
      int window, String flags, String option, long mebibytes) {
    cluster.header =
        Gguf.header(
            "block_count=60 attention.head_count_kv=16 attention.key_length=512"
                + " attention.value_length=512 attention.key_length_swa=256"
                + " attention.value_length_swa=256 attention.sliding_window=%d".formatted(window)
                + " attention.sliding_window_pattern=1,1,1,1,1,0"
                + ",1,1,1,1,1,0".repeat(9));
    LlamaSettings settings = settings(flags);
    Model model = pinned(settings(""));

    assertThat(new ServedModel(settings).checkpoints(model, 32768)).isEqualTo(option);
    assertThat(MemoryDemand.of(model, settings).headBytes() / MIB).isEqualTo(mebibytes);
  }

  @Test
  void checkpointsOfAHybridsStatesAreLimited() {
    cluster.header =
        Gguf.header(
            "block_count=48 attention.head_count=16 full_attention_interval=4 ssm.state_size=128"
                + " ssm.inner_size=4096");

    // 36 states of 2 MiB, in each of 4 slots.
    assertThat(new ServedModel(settings("")).checkpoints(pinned(settings("")), 32768))
        .isEqualTo("14");
  }

  /** As in published files, the table is not in the first part. */
  private void nGramTable(long gibibytes) {
    cluster.header = Gguf.header(N_GRAMS, 300_000);
    String table = "per_layer_token_embd.weight 1 %d 0".formatted(gibibytes * Space.GIB / 2);
    cluster.headers.put("00002-of-00002.gguf", Gguf.header("split.count=2", 0, table));
  }

  private static LlamaSettings settings(String flags) {
    return Choices.with(c -> c.flags = flags.isEmpty() ? List.of() : List.of(flags.split(" ")));
  }

  private Model pinned(LlamaSettings settings) {
    return new ServedModel(settings)
        .require(cluster.pinned(new CheckModel(), settings, 1).inspection(0).head());
  }

  private Task task(LlamaSettings settings) {
    return new ServedModel(settings).task(pinned(settings));
  }

  private MemoryDemand demand(LlamaSettings settings) {
    return MemoryDemand.of(pinned(settings), settings);
  }

  private Map<String, String> facts(LlamaSettings settings, int nodes) {
    Finding finding = cluster.scenario(new CheckModel(), settings, nodes).converge().get(0);
    return ((Finding.Satisfied) finding).facts();
  }
}
