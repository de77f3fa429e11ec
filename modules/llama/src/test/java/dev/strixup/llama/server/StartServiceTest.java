package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.LlamaSubject;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class StartServiceTest {
  private static final String HELP =
      """
      worker: /usr/bin/rpc-server
      -ub,   --ubatch-size N                  physical batch size; --load-mode is not here
      --mmap, --no-mmap                       whether to memory-map
      --rpc SERVERS                           comma separated
      """;

  private final FakeCluster cluster = new FakeCluster();

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    LlamaSettings withSecret = Choices.with(c -> c.secretEnv = Map.of("TOKEN", FakeCluster.SECRET));
    return Stream.of(
            StepContract.of(() -> cluster.pinned(new StartService(), withSecret, 2)),
            StepContract.of(() -> withImage(HELP, Choices.usual())))
        .flatMap(tests -> tests);
  }

  @Test
  void onlyAModelThatGeneratesTextHasABenchmark() {
    for (String flags : List.of("--jinja", "--reranking")) {
      Scenario<LlamaSettings> scenario =
          cluster.pinned(new StartService(), Choices.with(c -> c.flags = List.of(flags)), 1);
      scenario.converge();

      assertThat(new LlamaSubject().benchmark(scenario.inspection(0)).isPresent())
          .isEqualTo(flags.equals("--jinja"));
    }
  }

  @Test
  void aServedNameIsTheAlias() {
    Scenario<LlamaSettings> scenario =
        cluster.pinned(
            new StartService(), Choices.with(c -> c.servedName = Optional.of("local")), 1);

    scenario.converge();

    assertThat(command(scenario, 0)).contains("--alias local ");
  }

  @Test
  void theHeadUsesItsOwnGpuAndTheWorkersAtTheirFabricAddresses() {
    Scenario<LlamaSettings> scenario = cluster.pinned(new StartService(), Choices.usual(), 3);

    scenario.converge();

    assertThat(command(scenario, 0))
        .contains("--rpc 192.168.100.2:29403,192.168.100.3:29403", "--n-gpu-layers 9999")
        .contains("/model-Q4_K_M.gguf", "/mmproj-F16.gguf", "--ctx-size 32768")
        .contains("--host /run/strixup/sockets/llama.sock ", "--load-mode dio --fit off")
        .doesNotContain("--no-mmap", "--offline");
    assertThat(command(scenario, 2))
        .contains("--user=0:60123")
        .endsWith("/bin/ggml-rpc-server --host 192.168.100.3 --port 29403");
  }

  @Test
  void anOlderImageGetsItsOwnFlagsAndAHeadWithoutAGpuKeepsItsShare() {
    Scenario<LlamaSettings> scenario =
        cluster
            .pinned(new StartService(), Choices.usual(), 3)
            .fact(ReadProgram.OPTIONS, "--no-mmap")
            .fact("toolbox.accelerator", "cpu");

    scenario.converge();

    assertThat(command(scenario, 0))
        .contains("--no-mmap", "--n-gpu-layers 22")
        .doesNotContain("--load-mode", "--fit");
  }

  @Test
  void aNodeThatIsNoLongerNeededIsStopped() {
    Scenario<LlamaSettings> scenario = cluster.pinned(new StartService(), Choices.usual(), 2);
    scenario.converge();

    scenario.fact(ServedModel.NODES, "1").converge();

    assertThat(command(scenario, 0)).doesNotContain("--rpc");
    assertThat(scenario.node(1).state()).doesNotContainKey("started strixup-llama");
  }

  @Test
  void theOptionsAndTheWorkerAreReadFromTheImage() {
    Finding finding =
        withImage(HELP, Choices.with(c -> c.flags = List.of("-ub", "2048"))).inspect(0);

    assertThat(((Finding.Satisfied) finding).facts())
        .isEqualTo(
            Map.of(ReadProgram.WORKER, "/usr/bin/rpc-server", ReadProgram.OPTIONS, "--no-mmap"));
  }

  @Test
  void aFlagThatTheImageLacksAndAnImageWithoutRpcAreRefused() {
    Finding finding =
        withImage(
                HELP.replace("/usr/bin/rpc-server", ""),
                Choices.with(c -> c.flags = List.of("--load-mode", "dio")))
            .inspect(0);

    assertThat(((Finding.NeedsOperator) finding).problems())
        .extracting(Problem::problem)
        .containsExactly(
            "The image's llama.cpp has no RPC, which more than one node needs",
            "The image's llama-server has no option --load-mode");
  }

  @Test
  void theHelpIsReadWithTheGpuAndCountsWhateverTheExitCode() {
    assertThat(afterHelp(new Output(134, HELP, "Aborted"))).isInstanceOf(Finding.Satisfied.class);
  }

  @Test
  void theImageIsBlamedOnlyIfItsContainerStarted() {
    assertThat(afterHelp(new Output(127, "worker: \nllama-server: command not found", "")))
        .asString()
        .contains("llama-server does not run in the image");
    assertThat(afterHelp(new Output(125, "", "Error: no space left on device")))
        .asString()
        .contains("A container of the image does not start")
        .doesNotContain("toolbox.image");
  }

  @Test
  void theServerHasMoreThreadsThanTheGatewayMayTake() {
    Scenario<LlamaSettings> scenario = cluster.pinned(new StartService(), Choices.usual(), 1);
    scenario.converge();

    assertThat(command(scenario, 0)).contains("--threads-http 160");
    assertThat(
            scenario.node(0).files().get(Choices.usual().names().unit().folder() + "/service.json"))
        .containsPattern("\"capacity\": ?128");
  }

  private Finding afterHelp(Output withGpu) {
    Program help =
        command ->
            command.arguments().contains("--device=/dev/kfd")
                ? withGpu
                : new Output(134, "worker: \n", "Aborted");
    return cluster
        .scenario(new ReadProgram(), Choices.usual(), 2)
        .eachNode(node -> node.on("container.sh", help))
        .inspect(0);
  }

  private Scenario<LlamaSettings> withImage(String help, LlamaSettings settings) {
    return cluster
        .scenario(new ReadProgram(), settings, 2)
        .eachNode(node -> node.on("container.sh", command -> Program.prints(help)));
  }

  private static String command(Scenario<LlamaSettings> scenario, int node) {
    String config =
        scenario.node(node).files().getOrDefault(".local/share/strixup/llama/service.json", "");
    return String.join(
        " ",
        Json.list(Json.object(config).orElseThrow().getObject("stages"), "server", String.class));
  }
}
