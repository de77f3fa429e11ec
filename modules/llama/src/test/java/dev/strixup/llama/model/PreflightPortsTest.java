package dev.strixup.llama.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PreflightPortsTest {
  private String running = "";

  @Test
  void aPortThatAnotherProgramHoldsIsRefusedOnTheNodeThatNeedsIt() {
    assertThat(problems(Choices.usual()))
        .containsExactly(
            "Another program listens on port 8000 of node1",
            "Another program listens on port 29400 of node1",
            "Another program listens on port 29403 of node2");
  }

  @Test
  void aServerThatStaysAtItsAddressHoldsItsOwnPorts() {
    running = "{\"config\": {\"url\": \"http://127.0.0.1:8000/v1\"}}";

    assertThat(problems(Choices.usual())).isEmpty();
  }

  @Test
  void anAddressThatTheHeadLacksIsRefusedOnlyWhileAServerIsAtStake() {
    LlamaSettings elsewhere =
        Choices.with(
            c -> {
              c.listen = "192.168.100.1";
              c.key = Optional.of(FakeCluster.SECRET);
            });
    String problem = "llama.listen is 192.168.100.1, which is not an address of the head";

    assertThat(problems(elsewhere)).doesNotContain(problem);
    running = "{\"config\": {\"url\": \"http://127.0.0.1:8000/v1\"}}";
    assertThat(problems(elsewhere)).contains(problem);
  }

  /** On nodes where every port is taken. */
  private List<String> problems(LlamaSettings settings) {
    Scenario<LlamaSettings> scenario =
        new FakeCluster()
            .scenario(new PreflightModel(), settings, 2)
            .fact("model.cache", "/home/ops/hub")
            .eachNode(
                node ->
                    node.on("running.sh", command -> Program.prints(running))
                        .on("ip", command -> Program.prints("fab0 UP 192.168.100.10/24"))
                        .on(
                            "listeners.sh",
                            command ->
                                Program.prints(
                                    "0.0.0.0:" + command.arguments().get(1) + " x (process 7)")));
    return scenario.inspect(0) instanceof Finding.NeedsOperator parked
        ? parked.problems().stream().map(Problem::problem).toList()
        : List.of();
  }
}
