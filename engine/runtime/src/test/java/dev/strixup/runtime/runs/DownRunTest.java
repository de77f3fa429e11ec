package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DownRunTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  @BeforeEach
  void bringUp() {
    engine
        .install(
            FakeStep.writing("z.base", "base"),
            FakeStep.writing("a.top", "top").with(spec -> spec.after("z.base")))
        .apply();
  }

  @Test
  void itIsARunWithItsOwnKindAndTimeline() {
    down();

    assertThat(engine.settled().changes()).isEqualTo(4);
    assertThat(engine.latest().kind()).isEqualTo(RunKind.DOWN);
    assertThat(engine.timeline().changes()).isEqualTo(4);
    assertThat(takenDown()).isTrue();
    engine.apply();
    assertThat(takenDown()).isFalse();
  }

  @Test
  void itWaitsForALostNodeAndNoApplyGetsInMeanwhile() {
    engine.machine(1).unplug();
    String id = down();
    engine.awaiting("Cannot reach node2");

    assertThat(engine.start(engine.nodes().next().apply(engine.nodes().modules()))).isEmpty();
    assertThat(takenDown()).isFalse();

    engine.machine(1).plugIn();
    assertThat(engine.settled().state()).isEqualTo(Status.State.DONE);
    engine.apply();
    assertThat(engine.runs().find(FakeCluster.NAME, id).kind()).isEqualTo(RunKind.DOWN);
  }

  @Test
  void aRemovalWhoseAnswerWasLostIsNotRepeatedAndTheRestGoesOn() {
    engine.machine(1).loseAnswerTo("rm -f top");
    down();
    engine.settled();

    assertThat(engine.machine(1).guarded()).endsWith("rm -f top", "rm -f base").hasSize(4);
  }

  @Test
  void aRemovalThatFailsParksWithItsOwnNodeAndStep() {
    engine
        .machine(1)
        .edit(node -> node.on("rm", command -> Program.fails(1, "Read-only file system")));
    down();

    assertThat(engine.settled().outstanding())
        .extracting(StoredProblem::node, StoredProblem::step)
        .containsExactly(tuple("node2", "a.top"));
    assertThat(
            RunReader.parkedOn(engine.client().newUntypedWorkflowStub(FakeCluster.NAME).describe()))
        .hasValue("node2 [a.top]: rm failed with exit code 1");
  }

  private String down() {
    return engine.start(engine.nodes().next().down(TeardownKind.DOWN)).orElseThrow();
  }

  private boolean takenDown() {
    return Applied.read(engine.nodes().home(), FakeCluster.NAME).orElseThrow().takenDown();
  }
}
