package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.runs.Request;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PowerOffCallTest {
  @RegisterExtension
  final FakeDaemon engine = new FakeDaemon(2).install(FakeStep.writing("a.service", "service"));

  private final FakeMachine head = engine.machine(0);
  private final FakeMachine worker = engine.machine(1);

  @BeforeEach
  void bringUp() {
    engine.apply();
    onOrder(head, head::unplug);
  }

  @Test
  void theHeadGoesOffOnlyOnceTheWorkerHasFallenSilent() {
    onOrder(worker, () -> {});
    powerOff();
    engine.awaiting("node2 stops answering");
    assertThat(head.guarded()).endsWith("touch service");

    worker.unplug();

    assertThat(engine.settled())
        .returns(Status.State.DONE, Status::state)
        .returns(2, Status::changes);
    assertThat(worker.guarded())
        .filteredOn(command -> command.startsWith("power-off.sh"))
        .hasSize(1);
    assertThat(engine.states().settled()).isTrue();
  }

  @Test
  void aNodeThatComesBackIsNamedAndLeftOn() {
    onOrder(worker, worker::restart);
    powerOff();

    assertThat(causes())
        .extracting(StoredProblem::node, StoredProblem::problem)
        .containsExactly(tuple("node2", "The node has started again, and is left on"));
    assertThat(worker.node().reboots()).isEqualTo(1);
  }

  @Test
  void aRefusalIsQuotedAndCountsAsNoChange() {
    worker.edit(node -> node.on("power-off.sh", command -> Program.fails(1, "Access denied")));
    powerOff();

    assertThat(causes())
        .extracting(StoredProblem::node, StoredProblem::evidence)
        .containsExactly(tuple("node2", "Access denied"));
    assertThat(engine.settled().changes()).isZero();
  }

  private void powerOff() {
    engine.start(new Request.Down(false, true));
  }

  private List<StoredProblem> causes() {
    engine.settled();
    return engine.latest().progress().causes();
  }

  private static void onOrder(FakeMachine machine, Runnable effect) {
    machine.edit(
        node ->
            node.on(
                "power-off.sh",
                command -> {
                  effect.run();
                  return Program.prints("");
                }));
  }
}
