package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class RehearseTest {
  private final FakeCluster cluster = new FakeCluster();

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return Stream.of(new Rehearse(), new RehearseEarly())
        .flatMap(
            step ->
                StepContract.of(
                    () ->
                        cluster
                            .pinned(step, Choices.usual(), 2)
                            .eachNode(
                                node ->
                                    node.on(
                                        "container.sh",
                                        command -> Program.prints("rehearsal: passed")))));
  }

  @Test
  void theQuestionHasTheArchitectureAndNothingThatReachesTheServerOrItsDevices() {
    LlamaSettings settings =
        Choices.with(
            c -> {
              c.secretEnv = Map.of("TOKEN", FakeCluster.SECRET);
              c.flags = List.of("--device", "RPC0", "-ctk", "q8_0", "-ot", "exps=ROCm0");
            });

    List<String> question =
        new Rehearse()
            .rehearsal(cluster.pinned(new Rehearse(), settings, 2).inspection(0))
            .question();

    assertThat(question)
        .containsSequence("rehearse.sh", "test")
        .endsWith("--flash-attn", "on", "--metrics", "-ctk", "q8_0")
        .doesNotContain("--rpc", "--host", "--threads-http", "--mmproj");
  }

  @Test
  void onlyOtherFlagsThanThoseThatServeAreAskedAbout() {
    assertThat(besideTheUsualServer(Choices.usual())).isEqualTo(Finding.satisfied());
    assertThat(besideTheUsualServer(Choices.with(c -> c.flags = List.of("-ctk", "q9"))))
        .isInstanceOf(Finding.Drift.class);
  }

  private Finding besideTheUsualServer(LlamaSettings wanted) {
    Scenario<LlamaSettings> old = cluster.pinned(new StartService(), Choices.usual(), 2);
    old.converge();
    String config =
        old.node(0).files().get(Choices.usual().names().unit().folder() + "/service.json");
    return cluster
        .pinned(new Rehearse(), wanted, 2)
        .eachNode(
            node -> node.on("running.sh", command -> Program.prints("{\"config\":" + config + "}")))
        .inspect(0);
  }
}
