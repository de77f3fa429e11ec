package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Scope;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.VllmSubject;
import dev.strixup.vllm.model.CheckModel;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultsTest {
  private static final String EAGER = "--enforce-eager";

  private final FakeCluster cluster = new FakeCluster();

  DefaultsTest() {
    // 4 GiB of cache for every 32768 tokens.
    cluster.moreConfig = "\"num_key_value_heads\": 8, ";
  }

  @Test
  void aStateFromBeforeTheEditionsKeepsItsCommandLine() {
    cluster.transport = "infiniband";

    assertThat(cluster.command(Choices.usual(), 1))
        .contains("--max-model-len=32768", EAGER)
        .doesNotContain("NCCL_PROTO");
    assertThat(cluster.command(today(c -> {}), 1))
        .contains("--max-model-len=131072", "NCCL_PROTO=LL,Simple")
        .doesNotContain(EAGER);
  }

  @Test
  void theClusterFileWins() {
    cluster.transport = "infiniband";
    VllmSettings settings =
        today(
            c -> {
              c.context = Optional.of(4096);
              c.env = Map.of("NCCL_PROTO", "LL128");
              c.flags = List.of(EAGER);
            });

    assertThat(cluster.command(settings, 1))
        .contains("--max-model-len=4096", "NCCL_PROTO=LL128", EAGER)
        .doesNotContain("Simple");
  }

  /** vLLM may use 111.6 GiB, of which it needs 4 for itself. */
  @ParameterizedTest
  @CsvSource({"70, 131072, true", "90, 65536, false", "107, 32768, false"})
  void theContextAndTheGraphsTakeOnlyMemoryThatIsSpare(int gibibytes, int context, boolean graphs) {
    cluster.weightBytes = gibibytes * Space.GIB;
    String command = cluster.command(today(c -> {}), 1);

    assertThat(command).contains("--max-model-len=" + context);
    assertThat(command.contains(EAGER)).isEqualTo(!graphs);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--kv-cache-memory-bytes=5000000000", "--no-enable-chunked-prefill"})
  void flagsThatWereSizedForTheUsualContextKeepIt(String flag) {
    assertThat(cluster.command(today(c -> c.flags = List.of(flag)), 1))
        .contains("--max-model-len=32768");
  }

  @Test
  void severalNodesAndSpeculationStayEager() {
    assertThat(cluster.command(today(c -> {}), 2)).contains(EAGER).doesNotContain("NCCL_PROTO");
    assertThat(cluster.command(today(c -> c.speculation = "ngram"), 1)).contains(EAGER);
    assertThat(cluster.command(today(c -> c.flags = List.of("--spec-method=ngram")), 1))
        .contains(EAGER);
  }

  @Test
  void processorsKeepTheEarlierSettings() {
    cluster.accelerator = "cpu";

    assertThat(cluster.command(today(c -> {}), 1)).isEqualTo(cluster.command(Choices.usual(), 1));
  }

  @Test
  void oneOfSeveralModelsTakesNoMoreMemoryThanBefore() {
    Scope placed = new Scope("chat", 1, 1, List.of("node1"), 0, 0.8, false, 0, "");

    assertThat(bytes(today(c -> {}))).isEqualTo(bytes(Choices.usual()));
    assertThat(cluster.command(today(c -> c.scope = Optional.of(placed)), 1))
        .contains("--max-model-len=32768", EAGER);
  }

  private long bytes(VllmSettings settings) {
    return new VllmSubject()
        .bytesPerNode(cluster.scenario(new CheckModel(), settings, 1).inspection(0))
        .applyAsLong(1);
  }

  private static VllmSettings today(Consumer<Choices> edit) {
    return Choices.with(
        c -> {
          c.defaults = Optional.of(2);
          edit.accept(c);
        });
  }
}
