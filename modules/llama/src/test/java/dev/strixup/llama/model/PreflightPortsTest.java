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
import org.junit.jupiter.api.Test;

class PreflightPortsTest {
  private String running = "";

  @Test
  void aPortThatAnotherProgramHoldsIsRefusedOnTheNodeThatNeedsIt() {
    assertThat(problems())
        .containsExactly(
            "Another program listens on port 29400 of node1",
            "Another program listens on port 29403 of node2");
  }

  @Test
  void aServerThatRunsHoldsItsOwnPorts() {
    running = "{\"config\": {\"model\": \"m\"}}";

    assertThat(problems()).isEmpty();
  }

  /** On nodes where every port is taken. */
  private List<String> problems() {
    Scenario<LlamaSettings> scenario =
        new FakeCluster()
            .scenario(new PreflightModel(), Choices.usual(), 2)
            .fact("model.cache", "/home/ops/hub")
            .eachNode(
                node ->
                    node.on("running.sh", command -> Program.prints(running))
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
