package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Step;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.runs.History;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StepCallTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);
  private final FakeMachine machine = engine.machine(0);

  @Test
  void changesAreMadeInOrderUnderTheGuardAndCounted() {
    assertDone(engine.install(FakeStep.writing("a.files", "one", "two")).apply(), 2);
    assertThat(machine.guarded()).containsExactly("touch one", "touch two");
  }

  @Test
  void aNodeThatIsAwayIsAwaitedWithinOneAttempt() {
    machine.unplug();
    engine.install(FakeStep.writing("a.files", "one")).start();
    assertThat(engine.awaiting("Cannot reach node1").away()).isTrue();

    machine.plugIn();
    assertDone(engine.settled(), 1);
    assertThat(engine.attempts()).containsOnly(1);
  }

  @Test
  void aChangeWhoseAnswerWasLostIsCountedAndNotRepeated() {
    machine.loseAnswerTo("touch one");
    assertDone(engine.install(FakeStep.writing("a.files", "one", "two")).apply(), 2);
    assertThat(machine.guarded()).containsExactly("touch one", "touch two");
  }

  @Test
  void aChangeMadeByAnAttemptThatDiedIsCountedAndNotRepeated() {
    Change fatal =
        Change.of(
            "Write one",
            shell -> {
              shell.run(Command.of("touch", "one"));
              throw new InternalError("The worker dies");
            });
    engine.install(
        FakeStep.of(
            "a.files", it -> machine.has("one") ? Finding.satisfied() : Finding.drift(fatal)));
    assertDone(engine.apply(), 1);
    assertThat(machine.guarded()).containsExactly("touch one");
    assertThat(engine.attempts()).contains(2);
  }

  @Test
  void aChangeThatIsNoLongerDueIsNeitherMadeNorCounted() {
    holdBeforeTheChange(FakeStep.writing("a.files", "one"));
    machine.edit(node -> node.file("one", "the user's"));
    machine.release();
    assertDone(engine.settled(), 0);
    assertThat(machine.guarded()).isEmpty();
  }

  @Test
  void aChangeThatTheHistoryDoesNotNameWaitsForACallThatDoes() {
    machine.node().file("two", "");
    holdBeforeTheChange(FakeStep.writing("a.files", "one", "two"));
    machine.edit(node -> node.files().remove("two"));
    machine.release();
    assertDone(engine.settled(), 2);
    assertThat(engine.timeline().spans())
        .filteredOn(span -> span.verb() == Call.Verb.APPLY)
        .extracting(span -> span.what().contains("two"), span -> span.result().equals("satisfied"))
        .containsExactly(tuple(false, false), tuple(true, true));
  }

  @Test
  void aCallMeantForAnEarlierBootChangesNothingAndThePassStartsOver() {
    holdBeforeTheChange(
        FakeStep.of(
            "a.files",
            it -> FakeStep.lacking(it.node(), machine.has(FakeMachine.REBOOTED) ? "new" : "old")));
    machine.restart();
    machine.release();
    Status status = engine.settled();
    assertDone(status, 1);
    assertThat(List.of(status.pass(), status.reboots())).containsExactly(3, 0);
    assertThat(machine.guarded()).containsExactly("touch new");
  }

  @Test
  void anAttemptThatHasLostTheLeaseChangesNoMoreUntilItHasItAgain() {
    machine
        .node()
        .on(
            "touch",
            command -> {
              machine.node().file(command.arguments().get(1), "");
              if (!machine.has("two")) {
                machine.leaseToAnotherRun();
              }
              return Program.prints("");
            });
    engine.install(FakeStep.writing("a.files", "one", "two")).start();
    engine.awaiting("another computer");
    assertThat(machine.guarded()).containsExactly("touch one");
    machine.release();
    assertDone(engine.settled(), 2);
  }

  @Test
  void aRunThatIsCancelledWhileItWaitsForTheLeaseChangesNothing() {
    holdBeforeTheChange(FakeStep.writing("a.files", "one"));
    engine.cancel();
    assertThat(engine.settled().state()).isEqualTo(Status.State.CANCELLED);
    assertThat(machine.guarded()).isEmpty();
  }

  @Test
  void aWaitShowsItsProgressAndIsOneCall() {
    engine
        .install(
            FakeStep.of(
                "a.job",
                it ->
                    machine.has("result")
                        ? Finding.satisfied()
                        : Finding.waiting("pulling").at(0.25)))
        .start();
    Awaited wait = engine.awaiting("pulling");
    assertThat(List.of(wait.node(), wait.step(), wait.fraction(), wait.away()))
        .isEqualTo(List.of("node1", "a.job", 0.25, false));

    machine.edit(node -> node.file("result", ""));
    assertDone(engine.settled(), 0);
    assertThat(engine.timeline().spans())
        .extracting(History.Span::verb)
        .containsOnlyOnce(Call.Verb.AWAIT);
  }

  @Test
  void aCommandThatFailsParksWithItsOutputAndNoLaterChangeIsMade() {
    machine.node().on("touch", command -> Program.fails(1, "Read-only file system"));
    Status status = engine.install(FakeStep.writing("a.files", "one", "two")).apply();
    assertThat(status.outstanding())
        .singleElement()
        .extracting(StoredProblem::evidence)
        .asString()
        .contains("Read-only file system");
    assertThat(status.changes()).isZero();
    assertThat(machine.guarded()).containsExactly("touch one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"starting", "stopping"})
  void aProblemOnANodeThatIsBootingOrGoingDownParksNothing(String state) {
    machine.systemState(state);
    engine
        .install(
            FakeStep.of(
                "a.bus",
                it ->
                    machine.has("bus")
                        ? Finding.satisfied()
                        : Finding.needsOperator("No bus", "", "")))
        .start();
    engine.awaiting("node1 is " + state);
    machine.edit(node -> node.file("bus", ""));
    assertDone(engine.settled(), 0);
  }

  private void holdBeforeTheChange(Step<?> step) {
    engine.install(step).startBehindAnotherRun(machine);
  }

  private static void assertDone(Status status, int changes) {
    assertThat(status.state()).as("%s", status).isEqualTo(Status.State.DONE);
    assertThat(status.changes()).isEqualTo(changes);
  }
}
