package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Scenario;
import dev.strixup.workflows.Status;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the testkit tells a step's author is what a run then does. */
class ScenarioAgreementTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);

  /** How a step ended, and what was done to its node on the way. */
  record End(boolean satisfied, long writes, int reboots) {
    static End of(boolean satisfied, FakeNode node) {
      long writes =
          node.commands().stream().filter(it -> it.arguments().get(0).equals("touch")).count();
      return new End(satisfied, writes, node.reboots());
    }
  }

  static Stream<Arguments> cases() {
    return Stream.of(
        row("satisfied", node -> Finding.satisfied(), new End(true, 0, 0)),
        row("two changes", node -> FakeStep.lacking(node, "one", "two"), new End(true, 2, 0)),
        row(
            "a change that does not take",
            node -> Finding.drift(FakeStep.write("one")),
            new End(false, 1, 0)),
        row(
            "a command that fails",
            node -> Finding.drift(Change.of("Fail", Command.of("absent")), FakeStep.write("one")),
            new End(false, 0, 0)),
        row("a problem", node -> Finding.needsOperator("No card", "", ""), new End(false, 0, 0)),
        row(
            "a reboot",
            node -> rebooted(node) ? Finding.satisfied() : Finding.needsReboot(""),
            new End(true, 0, 1)),
        row("a reboot that does not help", node -> Finding.needsReboot(""), new End(false, 0, 1)),
        row(
            "a change that the reboot undoes",
            ScenarioAgreementTest::undoneByTheReboot,
            new End(true, 2, 1)),
        row("as many rounds as are allowed", node -> oneByOne(node, 38), new End(true, 38, 0)),
        row("one round more", node -> oneByOne(node, 39), new End(false, 39, 0)),
        row(
            "a wait among as many rounds as are allowed",
            node -> waitThen(node, 37),
            new End(true, 37, 0)),
        row("a wait among one round more", node -> waitThen(node, 38), new End(false, 38, 0)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void theTestkitAndARunEndAlike(Step<NoSettings> step, End expected) {
    Scenario<NoSettings> scenario =
        Scenario.of(step, new NoSettings(), 1).eachNode(FakeMachine::equip);
    busyAtFirst(scenario.node(0));
    assertThat(End.of(converges(scenario), scenario.node(0))).as("the testkit").isEqualTo(expected);

    FakeNode node = busyAtFirst(engine.machine(0).node());
    boolean done = engine.install(step).apply().state() == Status.State.DONE;
    assertThat(End.of(done, node)).as("a run").isEqualTo(expected);
  }

  private static boolean converges(Scenario<NoSettings> scenario) {
    try {
      return scenario.converge().get(0) instanceof Finding.Satisfied;
    } catch (AssertionError gaveUp) {
      assertThat(gaveUp).hasMessageContaining("never settles");
      return false;
    }
  }

  private static FakeNode busyAtFirst(FakeNode node) {
    AtomicInteger looks = new AtomicInteger();
    return node.on("idle", command -> new Output(looks.incrementAndGet() > 3 ? 0 : 1, "", ""));
  }

  private static Finding waitThen(Node node, int rounds) {
    return node.probe(Command.of("idle")).ok() ? oneByOne(node, rounds) : Finding.waiting("busy");
  }

  private static Finding oneByOne(Node node, int rounds) {
    return IntStream.range(0, rounds)
        .mapToObj(round -> "file" + round)
        .filter(file -> !FakeStep.has(node, file))
        .findFirst()
        .<Finding>map(file -> Finding.drift(FakeStep.write(file)))
        .orElseGet(Finding::satisfied);
  }

  private static Finding undoneByTheReboot(Node node) {
    return rebooted(node) || !FakeStep.has(node, "/run/one")
        ? FakeStep.lacking(node, "/run/one")
        : Finding.needsReboot("");
  }

  private static boolean rebooted(Node node) {
    return FakeStep.has(node, FakeMachine.REBOOTED);
  }

  private static Arguments row(String name, Function<Node, Finding> inspects, End end) {
    return Arguments.of(
        Named.of(name, FakeStep.of("a.step", it -> inspects.apply(it.node()))), end);
  }
}
