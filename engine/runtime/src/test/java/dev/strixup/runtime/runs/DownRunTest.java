package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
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
    RunLine down = down();
    engine.awaiting("Cannot reach node2");

    assertThat(engine.action(RunKind.APPLY)).isEqualTo(Conflicts.Action.WAIT);
    assertThat(takenDown()).isFalse();

    engine.machine(1).plugIn();
    assertThat(engine.settled().state()).isEqualTo(Status.State.DONE);
    engine.apply();
    assertThat(engine.runs().find(FakeCluster.NAME, down.workflowId(), down.id()).kind())
        .isEqualTo(RunKind.DOWN);
  }

  @Test
  void aRemovalWhoseAnswerWasLostIsNotRepeatedAndTheRestGoesOn() {
    engine.machine(1).loseAnswerTo("rm -f top");
    down();
    engine.settled();

    assertThat(engine.machine(1).guarded()).endsWith("rm -f top", "rm -f base").hasSize(4);
  }

  @Test
  void aRemovalThatFailsEndsTheRunWithItsOwnNodeAndStep() {
    engine
        .machine(1)
        .edit(node -> node.on("rm", command -> Program.fails(1, "Read-only file system")));
    down();

    engine.settled();
    assertThat(engine.latest().progress().causes())
        .extracting(StoredProblem::node, StoredProblem::step)
        .containsExactly(tuple("node2", "a.top"));
    assertThat(engine.latest().failure()).hasValue("node2 [a.top]: rm failed with exit code 1");
  }

  private RunLine down() {
    return engine.start(new Request.Down(false, false));
  }

  private boolean takenDown() {
    return engine.states().lastApplied().orElseThrow().takenDown();
  }
}
