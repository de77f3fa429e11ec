package example.motd;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class WriteMotdTest {
  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(WriteMotdTest::twoNodes);
  }

  @Test
  void theTextReachesEveryNode() {
    Scenario<MotdSettings> scenario = twoNodes();
    scenario.converge();
    assertEquals("Hello\n", scenario.node(1).files().get("/etc/motd"));
  }

  private static Scenario<MotdSettings> twoNodes() {
    return Scenario.of(new WriteMotd(), new MotdSettings("Hello"), 2)
        .eachNode(WriteMotdTest::teachTee);
  }

  private static void teachTee(FakeNode node) {
    node.on(
        "tee",
        command -> {
          node.file(command.arguments().get(1), command.input());
          return Program.prints(command.input());
        });
  }
}
