package dev.strixup.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;

/** Checks that the contract rejects faulty steps. */
class StepContractTest {
  private static final Command MARK = Command.of("set", "mark");
  private static final Command WORK = Command.of("set", "work");

  @Test
  void aSoundStepPasses() {
    assertThat(
            failures(
                node ->
                    has(node, "mark")
                        ? Finding.satisfied()
                        : Finding.drift(Change.of("Do", WORK, MARK))))
        .isEmpty();
  }

  @Test
  void anInspectionThatWritesFails() {
    assertThat(failures(node -> node.probe(WORK).ok() ? Finding.satisfied() : Finding.waiting("")))
        .contains("inspection changes nothing");
  }

  @Test
  void aChangeThatDoesNotTakeFails() {
    assertThat(failures(node -> Finding.drift(Change.of("Do", WORK)))).contains("it converges");
  }

  @Test
  void aStepThatMarksItselfDoneBeforeItsWorkFails() {
    assertThat(
            failures(
                node ->
                    has(node, "mark")
                        ? Finding.satisfied()
                        : Finding.drift(Change.of("Do", MARK, WORK))))
        .containsExactly("it converges when cut off after any command");
  }

  private static boolean has(Node node, String file) {
    return node.probe(Command.of("cat", file)).ok();
  }

  private static List<String> failures(Function<Node, Finding> inspect) {
    Step<NoSettings> step =
        new Step<>() {
          @Override
          public StepSpec<NoSettings> spec() {
            return StepSpec.of("a.step", NoSettings.class).build();
          }

          @Override
          public Finding inspect(Inspection<NoSettings> inspection) {
            return inspect.apply(inspection.node());
          }
        };
    return StepContract.of(
            () -> Scenario.of(step, new NoSettings(), 1).eachNode(StepContractTest::teach))
        .filter(
            test ->
                org.assertj.core.api.Assertions.catchThrowable(test.getExecutable()::execute)
                    != null)
        .map(DynamicTest::getDisplayName)
        .toList();
  }

  private static void teach(FakeNode node) {
    node.on(
        "set",
        command -> {
          node.file(command.arguments().get(1), "");
          return Program.prints("");
        });
  }
}
