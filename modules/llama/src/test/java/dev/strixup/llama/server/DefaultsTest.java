package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Scope;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.Gguf;
import dev.strixup.llama.LlamaSubject;
import dev.strixup.llama.model.CheckModel;
import dev.strixup.llama.model.PreflightModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Program;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefaultsTest {
  private static final String MEASURED = "unsloth/Qwen3.6-27B-MTP-GGUF:Q4_K_M";

  private final FakeCluster cluster = new FakeCluster();

  DefaultsTest() {
    cluster.header = Gguf.header(FakeCluster.SHAPE + " nextn_predict_layers=1");
  }

  @Test
  void aStateFromBeforeTheEditionsKeepsItsCommandLine() {
    String stored = cluster.command(Choices.with(c -> c.model = MEASURED), 1);

    assertThat(stored)
        .contains("--ctx-size 32768")
        .doesNotContain("--ubatch-size", "--spec", "--lazy-mode");
    assertThat(cluster.command(today(c -> c.defaults = Optional.of(1)), 1)).isEqualTo(stored);
    assertThat(cluster.command(today(c -> {}), 1))
        .contains(
            "--ctx-size 131072",
            "--ubatch-size 1024",
            "--spec-type draft-mtp --spec-draft-n-max 3");
  }

  @Test
  void aRecipeMayBringFlagsAndTheFileWinsOverItsNumber() {
    Consumer<Choices> model = c -> c.model = "unsloth/Qwen3.8-27B-GGUF:Q4_K_M";

    assertThat(cluster.command(today(model), 1))
        .contains(
            "--spec-type draft-mtp,ngram-mod --spec-draft-n-max 12 --spec-ngram-mod-n-min 24");
    assertThat(cluster.command(today(model.andThen(c -> c.draftTokens = Optional.of(4))), 1))
        .contains("--spec-draft-n-max 4 ");
  }

  @Test
  void theClusterFileWins() {
    LlamaSettings settings =
        today(
            c -> {
              c.context = Optional.of(4096);
              c.flags = List.of("-ub 256 --spec-type ngram-simple");
            });

    assertThat(cluster.command(settings, 1))
        .contains("--ctx-size 4096")
        .doesNotContain("--ubatch-size", "draft-mtp")
        .endsWith("-ub 256 --spec-type ngram-simple");
    assertThat(cluster.command(today(c -> c.speculation = "off"), 1)).doesNotContain("--spec");
  }

  @Test
  void autoSpeculatesOnlyWhereThatHasBeenMeasured() {
    assertThat(cluster.command(today(c -> c.model = FakeCluster.REPOSITORY + ":Q4_K_M"), 1))
        .doesNotContain("--spec");
    assertThat(cluster.command(today(c -> c.nodes = Optional.of("2")), 2))
        .doesNotContain("--spec", "--ubatch-size");
    assertThat(cluster.command(today(c -> c.flags = List.of("-np 4")), 1)).doesNotContain("--spec");

    cluster.header = Gguf.header(FakeCluster.SHAPE);
    assertThat(cluster.command(today(c -> {}), 1)).doesNotContain("--spec");
  }

  @Test
  void anImageGetsOnlyWhatItCanDo() {
    cluster.offered = "--fit";
    assertThat(cluster.command(today(c -> {}), 1)).doesNotContain("--spec", "--ubatch-size");

    String help = "worker: \nbackend: rocm\n--fit [on|off]\n--spec-type none,draft-mtp,ngram-mod\n";
    Finding read =
        cluster
            .scenario(new ReadProgram(), Choices.usual(), 1)
            .eachNode(node -> node.on("container.sh", command -> Program.prints(help)))
            .inspect(0);
    assertThat(((Finding.Satisfied) read).facts())
        .containsEntry(ReadProgram.OPTIONS, "--fit draft-mtp ngram-mod rocm");
  }

  @Test
  void processorsKeepTheEarlierSettings() {
    cluster.accelerator = "cpu";

    assertThat(cluster.command(today(c -> {}), 1))
        .isEqualTo(cluster.command(Choices.with(c -> c.model = MEASURED), 1));
  }

  /** A node has 109.6 GiB for a model, its projector of 1 GiB, and 4 GiB for every 32768 tokens. */
  @ParameterizedTest
  @CsvSource({"60, 131072, 1", "90, 65536, 1", "104, 32768, 1", "105, 131072, 2"})
  void theContextGrowsOnlyOnTheNodesThatTheUsualOneNeeds(int gibibytes, int context, int nodes) {
    cluster.files.put("model-Q4_K_M.gguf", gibibytes);
    String command = cluster.command(today(c -> {}), 2);

    assertThat(command).contains("--ctx-size " + context);
    assertThat(command.contains("--rpc")).isEqualTo(nodes == 2);
  }

  @Test
  void theContextStaysWithinTheModelsLimit() {
    cluster.header = Gguf.header(FakeCluster.SHAPE.replace("9000000", "40960"));

    assertThat(cluster.command(today(c -> {}), 1)).contains("--ctx-size 40960");
  }

  @Test
  void autoGivesWayIfTheModelWouldNoLongerFitOnItsNode() {
    cluster.header = Gguf.header(FakeCluster.SHAPE + " nextn_predict_layers=8");
    cluster.files.put("model-Q4_K_M.gguf", 104);

    assertThat(cluster.command(today(c -> {}), 2)).doesNotContain("--spec", "--rpc");
  }

  @Test
  void oneOfSeveralModelsStaysWithinWhatItsPlacementCounted() {
    LlamaSettings unmeasured = today(c -> c.model = FakeCluster.REPOSITORY + ":Q4_K_M");
    assertThat(bytes(unmeasured)).isEqualTo(bytes(Choices.usual()));

    long counted = bytes(today(c -> {}));
    assertThat(cluster.command(placedWith(counted), 1)).contains("--ctx-size 32768", "draft-mtp");
    assertThat(cluster.command(placedWith(counted - 1), 1)).doesNotContain("--spec");
  }

  @Test
  void theTableStaysOnTheDiskOnlyIfTheModelDoesNotFitOtherwise() {
    cluster.header =
        Gguf.header(
            FakeCluster.SHAPE + " ple.layers=1",
            1,
            "per_layer_token_embd.weight 0 " + (10 * Space.GIB) + " 0");
    cluster.files.put("model-Q4_K_M.gguf", 140);

    assertThat(cluster.command(today(c -> {}), 1)).contains("--lazy-mode on", "--ctx-size 32768");
    assertThat(cluster.command(today(c -> {}), 2)).contains("--rpc").doesNotContain("--lazy-mode");
    assertThat(cluster.scenario(new PreflightModel(), Choices.usual(), 1).inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class);
    assertThat(cluster.scenario(new PreflightModel(), today(c -> {}), 1).inspect(0))
        .isInstanceOf(Finding.Satisfied.class);
  }

  private long bytes(LlamaSettings settings) {
    return new LlamaSubject()
        .bytesPerNode(cluster.scenario(new CheckModel(), settings, 1).inspection(0))
        .applyAsLong(1);
  }

  private static LlamaSettings placedWith(long bytes) {
    return today(
        c ->
            c.scope =
                Optional.of(new Scope("chat", 1, 1, List.of("node1"), bytes, 0.5, false, 0, "")));
  }

  private static LlamaSettings today(Consumer<Choices> edit) {
    return Choices.with(
        c -> {
          c.model = MEASURED;
          c.defaults = Optional.of(2);
          edit.accept(c);
        });
  }
}
