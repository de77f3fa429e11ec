package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.api.Finding;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.trial.RunCalls;
import io.temporal.api.history.v1.HistoryEvent;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InitialInspectionCallTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  @Test
  void nothingToChangeIsOneCallThatInspectsEveryNodeAfresh() {
    engine.install(FakeStep.writing("a.files", "one", "two")).apply();
    assertThat(engine.apply().changes()).isZero();
    assertThat(engine.events()).isEmpty();
    assertThat(activities(engine.ownEvents())).containsExactly(RunCalls.CHECK);
    assertThat(engine.timeline().spans())
        .extracting(History.Span::node, History.Span::result)
        .containsExactlyInAnyOrder(tuple("node1", "satisfied"), tuple("node2", "satisfied"));

    engine.machine(1).node().files().keySet().removeAll(Set.of("one", "two"));
    assertThat(engine.apply().changes()).isEqualTo(2);
  }

  @Test
  void theFactsOfASweepReachItsLaterStepsAndPassForSealedInACall() {
    engine.install(
        FakeStep.of(
                "a.address", it -> Finding.satisfied().fact("address", "of-" + it.node().name()))
            .with(spec -> spec.gives("address")),
        FakeStep.of(
                "b.peers", it -> FakeStep.lacking(it.node(), it.fact(it.peers().get(0), "address")))
            .with(spec -> spec.needs("address")));
    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
    assertThat(engine.machine(0).guarded()).containsExactly("touch of-node2");
    assertThat(activities())
        .containsExactly(InitialInspection.TYPE, "b.peers", "b.peers", InitialInspection.TYPE);
  }

  @Test
  void noStepIsInspectedBeforeItsPredecessorIsSatisfiedOnEveryNode() {
    engine.machine(0).node().file("one", "");
    List<Boolean> inTurn = new CopyOnWriteArrayList<>();
    engine.install(
        FakeStep.writing("a.first", "one"),
        FakeStep.of(
                "a.second",
                it -> {
                  inTurn.add(engine.machine(1).has("one"));
                  return Finding.satisfied();
                })
            .with(spec -> spec.after("a.first")));
    engine.apply();
    assertThat(inTurn).containsOnly(true);
  }

  @Test
  void aLostNodeIsLeftToTheStepsOwnCallAndTheSweepIsNotTriedAgain() {
    engine.machine(1).loseAnswerTo("cat one");
    assertThat(engine.install(FakeStep.writing("a.files", "one")).apply().changes()).isEqualTo(2);
    assertThat(activities())
        .containsExactly(
            InitialInspection.TYPE, "a.files", "a.files", "a.files", InitialInspection.TYPE);
    assertThat(engine.attempts()).containsOnly(1);
  }

  @Test
  void theSweepThatConfirmsARestartPassesOverItsStop() {
    engine.install(FakeStep.writing("a.files", "one")).apply();

    engine.start(new Request.Again(RunKind.RESTART));

    assertThat(engine.settled().changes()).isEqualTo(4);
    assertThat(activities()).endsWith("a.files", InitialInspection.TYPE);
  }

  @Test
  void aProblemThatOnlyTheSweepMetParksNothing() {
    AtomicBoolean met = new AtomicBoolean();
    engine.install(
        FakeStep.of(
            "a.bus",
            it ->
                met.getAndSet(true)
                    ? Finding.satisfied()
                    : Finding.needsOperator("No bus", "", "")));
    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
    assertThat(activities()).containsExactly(InitialInspection.TYPE, "a.bus");
  }

  private List<String> activities() {
    return activities(engine.events());
  }

  private static List<String> activities(List<HistoryEvent> events) {
    return events.stream()
        .filter(HistoryEvent::hasActivityTaskScheduledEventAttributes)
        .map(event -> event.getActivityTaskScheduledEventAttributes().getActivityType().getName())
        .toList();
  }
}
