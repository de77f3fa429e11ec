package dev.strixup.vllm.weights;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Removal;
import dev.strixup.containers.Container;
import dev.strixup.serving.ModelFile;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.model.ModelShape;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.model.TransformersFormat;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WeightsTest {
  private final FakeCluster cluster = new FakeCluster();

  @TestFactory
  Stream<DynamicTest> downloadingKeepsTheContract() {
    return StepContract.of(() -> cluster.pinned(new DownloadWeights(), Choices.usual(), 2));
  }

  @TestFactory
  Stream<DynamicTest> completingTheSnapshotKeepsTheContract() {
    return StepContract.of(
        () -> {
          Scenario<VllmSettings> scenario =
              cluster.pinned(new CompleteSnapshot(), Choices.usual(), 2);
          scenario
              .node(0)
              .file(FakeCluster.SNAPSHOT + "/model.safetensors", "size " + cluster.weightBytes);
          return scenario;
        });
  }

  @TestFactory
  Stream<DynamicTest> copyingKeepsTheContract() {
    return StepContract.of(() -> cluster.pinned(new CopyWeights(), Choices.usual(), 2));
  }

  @Test
  void workersCopyFromTheHeadsFabricAddress() {
    Scenario<VllmSettings> scenario = cluster.pinned(new CopyWeights(), Choices.usual(), 2);
    scenario.converge();
    assertThat(scenario.node(1).state())
        .containsEntry(
            "source of model.safetensors",
            "192.168.100.1:" + FakeCluster.SNAPSHOT + "/model.safetensors");
  }

  @Test
  void eachNodeUsesItsOwnCache() {
    Scenario<VllmSettings> scenario =
        cluster
            .pinned(new CopyWeights(), Choices.usual(), 2)
            .fact(0, Container.CACHE, "/big/hub")
            .fact(1, Container.CACHE, "/other/hub");
    scenario.converge();
    assertThat(scenario.node(1).state())
        .containsEntry(
            "source of config.json",
            "192.168.100.1:" + FakeCluster.snapshot("/big/hub") + "/config.json");
    assertThat(scenario.node(1).files())
        .containsKey(FakeCluster.snapshot("/other/hub") + "/model.safetensors");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          model.safetensors does not match its size or checksum | The head's own file is damaged
          ssh: connect to host 192.168.100.1 port 22: Connection refused | does not answer SSH at
          rsync: [receiver] write failed: No space left on device (28) | disk of the node is full
          something new | not known
          """)
  void aFailedCopysRemedyFollowsFromItsLog(String log, String remedy) {
    Scenario<VllmSettings> scenario = cluster.pinned(new CopyWeights(), Choices.usual(), 2);
    scenario.node(1).on("transfer.sh", command -> new Output(1, log, ""));
    Finding.NeedsOperator parked = (Finding.NeedsOperator) scenario.converge().get(0);
    assertThat(parked.problems().get(0).remedy()).contains(remedy).doesNotContain("proxy");
  }

  @Test
  void aConfigurationThatWasEditedInTheCacheIsNotOverwritten() {
    Scenario<VllmSettings> scenario = cluster.pinned(new CompleteSnapshot(), Choices.usual(), 1);
    scenario.node(0).file(FakeCluster.SNAPSHOT + "/config.json", "{}");
    Finding.NeedsOperator parked = (Finding.NeedsOperator) scenario.converge().get(0);
    assertThat(parked.problems().get(0).evidence()).startsWith("config.json in ");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aWaitForTheHubShowsAsProgressAndNotAsAFailure() {
    Scenario<VllmSettings> scenario = cluster.pinned(new DownloadWeights(), Choices.usual(), 2);
    String state = "RUNNING 0 40\nhub.test answered HTTP 429. Trying again in 290 s\n";
    scenario.node(0).on("job.sh", command -> Program.prints(state));
    Finding.Waiting waiting = (Finding.Waiting) scenario.inspect(0);
    assertThat(waiting.progress()).endsWith("hub.test answered HTTP 429. Trying again in 250 s");
    assertThat(waiting.lastFailure()).isEmpty();
  }

  @Test
  void aStorageHostThatRefusesIsNotTakenForABadToken() {
    Scenario<VllmSettings> scenario = cluster.pinned(new DownloadWeights(), Choices.usual(), 2);
    String log = "storage.test (redirected) answered HTTP 403";
    scenario.node(0).on("transfer.sh", command -> new Output(1, log, ""));
    Finding.NeedsOperator parked = (Finding.NeedsOperator) scenario.converge().get(0);
    assertThat(parked.problems().get(0).remedy()).contains("allow storage.test as well as the hub");
  }

  @Test
  void aPartialFileShowsAsProgress() {
    Scenario<VllmSettings> scenario = cluster.pinned(new DownloadWeights(), Choices.usual(), 2);
    String partial = FakeCluster.SNAPSHOT.replace("snapshots", "partial") + "/model.safetensors";
    scenario
        .node(0)
        .file(partial, "size " + 4 * Space.GIB)
        .on("job.sh", command -> Program.prints("RUNNING 0 0\n"));
    assertThat(scenario.inspect(0))
        .isEqualTo(
            Finding.waiting("Download org/model: 4.0 GiB of 10.0 GiB")
                .atBytes(4L << 30, 10L << 30));
  }

  @Test
  void theHolesInAPartialFileAreNoProgress() {
    Scenario<VllmSettings> scenario = cluster.pinned(new DownloadWeights(), Choices.usual(), 2);
    String partial = FakeCluster.SNAPSHOT.replace("snapshots", "partial") + "/model.safetensors";
    scenario
        .node(0)
        .file(partial, "size " + 9 * Space.GIB)
        .file(partial + ".arrived-0-" + Space.GIB, "size 0")
        .file(partial + ".arrived-0-" + 2 * Space.GIB, "size 0")
        .file(partial + ".arrived-" + 8 * Space.GIB + "-" + 9 * Space.GIB, "size 0")
        .on("job.sh", command -> Program.prints("RUNNING 0 0\n"));
    assertThat(scenario.inspect(0))
        .isEqualTo(
            Finding.waiting("Download org/model: 3.0 GiB of 10.0 GiB")
                .atBytes(3L << 30, 10L << 30));
  }

  @Test
  void aPurgeKeepsTheWeightsAndSaysSo() {
    Scenario<VllmSettings> scenario =
        cluster
            .pinned(new DownloadWeights(), Choices.usual(), 2)
            .fact(Container.CACHE, FakeCluster.DEFAULT_CACHE);
    scenario.converge();
    assertThat(scenario.remove(Removal.Depth.PURGE))
        .containsExactly("the weights in ~/.cache/huggingface/hub");
    assertThat(scenario.node(0).files())
        .containsKey(FakeCluster.snapshot(FakeCluster.DEFAULT_CACHE) + "/model.safetensors");
  }

  @Test
  void onlyOneFormOfTheWeightsIsTakenAndNoNameLeavesTheFolder() {
    List<ModelFile> all =
        Stream.of(
                "config.json",
                "model.safetensors",
                "pytorch_model.bin",
                "consolidated.safetensors",
                "original/config.json",
                "metal/model.bin",
                "README.md",
                "code/model.py",
                "../escape.json",
                "a/../../b.json",
                "/etc/x.json",
                "--flag.json")
            .map(name -> new ModelFile(name, 1, "-"))
            .toList();
    assertThat(ServedModel.source(Choices.usual()).choose(all))
        .extracting(ModelFile::name)
        .containsExactly("code/model.py", "config.json", "model.safetensors");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"num_attention_heads":32,"num_key_value_heads":8,"hidden_size":4096,"num_hidden_layers":32} | 65536
          {"n_head":12,"n_embd":768,"n_layer":6} | 9216
          {"text_config":{"num_attention_heads":8,"num_key_value_heads":1,"head_dim":64,"layer_types":["conv","full_attention"]}} | 256
          {"num_attention_heads":128,"kv_lora_rank":512,"qk_rope_head_dim":64,"num_hidden_layers":61} | 70272
          {"num_attention_heads":"many","text_config":3} | 0
          """)
  void oneTokenTakesThisMuchOfEachOfTwoRanks(String config, long bytes) {
    ModelShape shape = ModelShape.of(TransformersFormat.parseConfig(config).orElseThrow());
    assertThat(shape.cacheBytes(1, new RankLayout(2, 1, false, 2))).isEqualTo(bytes);
    assertThat(shape.splits(2)).isTrue();
  }
}
