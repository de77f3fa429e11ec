package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RebootCallTest {
  @RegisterExtension
  final FakeDaemon engine = new FakeDaemon(2).install(FakeStep.rebooting("a.arguments"));

  private final FakeMachine first = engine.machine(0);
  private final FakeMachine second = engine.machine(1);

  @Test
  void eachNodeIsRebootedOnceAsRootAndUnderTheGuard() {
    assertEachRebootedOnce(engine.apply());
    assertThat(first.guarded()).singleElement().asString().startsWith("reboot.sh ");
    assertThat(first.node().commands())
        .filteredOn(it -> it.arguments().contains("reboot.sh"))
        .singleElement()
        .matches(Command::root);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 143})
  void onlyANewBootIdProvesARebootWhetherTheOrderEndedOrWasKilled(int exitCode) {
    first.node().on("reboot.sh", command -> new Output(exitCode, "", ""));
    engine.start();
    assertThat(engine.awaiting("The node is going down").node()).isEqualTo("node1");
    assertThat(second.guarded()).isEmpty();

    first.restart();
    assertEachRebootedOnce(engine.settled());
  }

  @Test
  void whileTheFirstNodeStaysAwayNoOtherIsRebooted() {
    first.node().atBoot(first::unplug);
    engine.start();
    engine.awaiting("Cannot reach node1");
    assertThat(second.guarded()).isEmpty();

    first.plugIn();
    assertEachRebootedOnce(engine.settled());
  }

  @Test
  void aNodeThatRestartedBeforeItsTurnIsNotRebootedAgain() {
    first.node().atBoot(second::restart);
    assertThat(engine.apply())
        .returns(Status.State.DONE, Status::state)
        .returns(1, Status::reboots);

    assertThat(second.node().reboots()).isEqualTo(1);
    assertThat(second.guarded()).isEmpty();
  }

  @Test
  void aNodeThatAnotherControllerIsChangingIsNotRebooted() {
    engine.startBehindAnotherRun(first);
    assertThat(first.guarded()).isEmpty();

    first.release();
    assertEachRebootedOnce(engine.settled());
  }

  @Test
  void aRefusedRebootParksWithTheNodesWordsAndMayBeMadeByHand() {
    first.node().on("reboot.sh", command -> Program.fails(1, "Access denied"));
    Status parked = engine.apply();
    assertThat(parked.outstanding())
        .extracting(StoredProblem::node, StoredProblem::problem)
        .containsExactly(tuple("node1", "The node refuses to reboot"));
    assertThat(parked.outstanding().get(0).evidence()).contains("Access denied");
    assertThat(parked.reboots()).isZero();
    assertThat(second.guarded()).isEmpty();

    first.restart();
    assertThat(engine.resume().state()).isEqualTo(Status.State.DONE);
    assertThat(first.guarded()).hasSize(1);
  }

  private void assertEachRebootedOnce(Status status) {
    assertThat(status.state()).as("%s", status).isEqualTo(Status.State.DONE);
    assertThat(List.of(first.node().reboots(), second.node().reboots())).containsOnly(1);
    assertThat(status.reboots()).isEqualTo(2);
  }
}
