package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.Status;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RestartTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);
  private volatile boolean preflightFails;

  @BeforeEach
  void bringUp() {
    engine
        .install(
            FakeStep.of(
                    "a.check",
                    inspection ->
                        preflightFails ? Finding.needsOperator("Bad", "", "") : Finding.satisfied())
                .with(StepSpec.Builder::preflight),
            FakeStep.satisfied("a.version").with(StepSpec.Builder::restores),
            FakeStep.writing("a.service", "service"))
        .apply();
  }

  @Test
  void itStopsAndStartsAndLeavesTheLastGoodStateAsItWas() {
    Cluster good = engine.states().lastGood().orElseThrow();

    assertThat(engine.perform(new Request.Again(RunKind.RESTART)).state())
        .isEqualTo(Status.State.DONE);

    assertThat(engine.latest().kind()).isEqualTo(RunKind.RESTART);
    assertThat(engine.machine(1).guarded())
        .containsExactly("touch service", "rm -f service", "touch service");
    assertThat(engine.states().lastGood()).hasValue(good);
    assertThat(engine.apply().changes()).isZero();
  }

  @Test
  void aClusterThatCouldNotComeUpAgainIsNotStopped() {
    preflightFails = true;

    assertThat(engine.perform(new Request.Again(RunKind.RESTART)).state())
        .isEqualTo(Status.State.PARKED);
    assertThat(engine.machine(0).has("service")).isTrue();
  }

  @Test
  void eachNodeIsRebootedOnceWhateverThePreflightSaysAndHoweverOftenItIsResumed() {
    preflightFails = true;

    assertThat(engine.perform(new Request.Again(RunKind.REBOOT)).state())
        .isEqualTo(Status.State.PARKED);
    preflightFails = false;

    assertThat(engine.resume())
        .returns(Status.State.DONE, Status::state)
        .returns(2, Status::reboots);
    assertThat(List.of(engine.machine(0).node().reboots(), engine.machine(1).node().reboots()))
        .containsOnly(1);
    assertThat(engine.apply()).returns(0, Status::changes).returns(List.of(), Status::warnings);
  }
}
