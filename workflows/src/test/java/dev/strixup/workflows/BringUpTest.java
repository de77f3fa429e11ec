package dev.strixup.workflows;

import static dev.strixup.workflows.FakeWorker.drift;
import static dev.strixup.workflows.FakeWorker.needsOperator;
import static dev.strixup.workflows.FakeWorker.satisfied;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BringUpTest extends OnTestServer {
  @Test
  void aSatisfiedClusterIsInspectedOnceAndLeftAlone() {
    submit(2, "a.one", "a.two a.one");
    Status status = result();
    assertThat(status.state()).isEqualTo(Status.State.DONE);
    assertThat(List.of(status.changes(), status.reboots(), status.pass())).containsExactly(0, 0, 1);
    assertThat(nodes.log.subList(0, 2))
        .containsExactlyInAnyOrder("a.one n0: inspect", "a.one n1: inspect");
    assertThat(nodes.log).hasSize(4);
  }

  @Test
  void aStepGetsTheFactsOfItsSourcesOnEveryNode() {
    submit(2, "a.one", "b.other", "a.two a.one");
    result();
    Call last =
        nodes.calls.stream().filter(call -> !call.facts().isEmpty()).findFirst().orElseThrow();
    assertThat(last.facts())
        .extracting(facts -> facts.step() + facts.node())
        .containsExactly("a.one0", "a.one1");
  }

  @Test
  void independentStepsOverlap() {
    CyclicBarrier both = new CyclicBarrier(2);
    for (String step : List.of("a.one", "b.one")) {
      nodes.script(
          step, call -> met(both) ? satisfied(step, call) : needsOperator(step, call, "alone"));
    }
    submit(1, "a.one", "b.one");
    assertThat(settled().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void proofsAreNotCountedAsChanges() {
    nodes.changes("a.one", "Write a file", false);
    nodes.changes("a.two", "Prove the link", false);
    submit(2, "a.one", "a.two");
    assertThat(result().changes()).isEqualTo(2);
    assertThat(nodes.log).contains("a.two n1: Prove the link");
  }

  @Test
  void aBundleThatWasReplacedMeanwhileMayAskForTheSameChangeOnceMore() {
    nodes.script(
        "a.one",
        call -> {
          nodes.bundle = "fake 2";
          return drift("Write a file");
        });
    submit(1, "a.one");
    assertThat(settled().state()).isEqualTo(Status.State.PARKED);
    assertThat(nodes.log).filteredOn("a.one n0: Write a file"::equals).hasSize(2);
  }

  @Test
  void theSameDriftTwiceParksWithItsCauseIfKnown() {
    StoredProblem cause = new StoredProblem("n0", "b.one", "The job failed", "exit 1", "Look.");
    nodes.script("a.one", call -> drift("Write a file"));
    nodes.script(
        "b.one",
        call ->
            new StoredFinding.Drift(List.of(new StoredChange("Install", false)), List.of(cause)));
    submit(1, "a.one", "b.one");
    Status status = settled();
    assertThat(status.outstanding())
        .extracting(StoredProblem::evidence)
        .containsExactly("Write a file", "exit 1");
    assertThat(nodes.log).containsOnlyOnce("a.one n0: Write a file");
  }

  @Test
  void aStepThatAlwaysFindsSomethingNewIsStopped() {
    AtomicInteger count = new AtomicInteger();
    nodes.script("a.one", call -> drift("Change " + count.incrementAndGet()));
    submit(1, "a.one");
    assertThat(settled().outstanding().get(0).problem()).contains("has not settled");
  }

  @Test
  void aWaitingStepIsAwaited() {
    nodes.script(
        "a.one",
        call ->
            call.verb() == Call.Verb.AWAIT
                ? satisfied("a.one", call, "ready")
                : new StoredFinding.Waiting("pulling"));
    submit(2, "a.one");
    assertThat(result().notes())
        .containsExactly(new Status.Note("a.one", List.of("n0", "n1"), "ready"));
  }

  @Test
  void aRunStaysParkedForWeeksAndFinishesOnResume() {
    nodes.script("a.one", call -> needsOperator("a.one", call, "Old firmware"));
    nodes.script("b.one", call -> needsOperator("b.one", call, "No cable"));
    submit(2, "a.one", "b.one", "c.later a.one");
    Status parked = settled();
    assertThat(parked.outstanding()).hasSize(4);
    int calls = nodes.log.size();

    temporal.sleep(Duration.ofDays(45));
    assertThat(status()).isEqualTo(parked);
    assertThat(nodes.log).hasSize(calls).noneMatch(line -> line.startsWith("c.later"));

    nodes.script("a.one", call -> satisfied("a.one", call));
    nodes.script("b.one", call -> satisfied("b.one", call));
    run.signal("resume");
    Status done = result();
    assertThat(done.outstanding()).isEmpty();
    assertThat(Duration.ofMillis(done.since() - done.startedAt()))
        .isGreaterThanOrEqualTo(Duration.ofDays(45));
  }

  @Test
  void anEditedPlanReplacesTheOneThatWasParked() {
    nodes.script("a.one", call -> needsOperator("a.one", call, "No card"));
    submit(1, "a.one");
    settled();
    submit(2, "b.one");
    assertThat(result().cells())
        .extracting(cell -> cell.step() + cell.node())
        .containsExactly("b.onen0", "b.onen1");
  }

  @Test
  void theSamePlanAgainJoinsWithoutANewPass() {
    CountDownLatch joined = new CountDownLatch(1);
    nodes.script("a.one", call -> awaited(joined, satisfied("a.one", call)));
    submit(1, "a.one");
    until(status -> status.pass() == 1);
    submit(1, "a.one");
    status();
    joined.countDown();
    assertThat(result().pass()).isEqualTo(1);
  }

  @Test
  void aStepWithNoNodesStillPassesItsOrderOn() {
    nodes.script("a.head", call -> needsOperator("a.head", call, "Down"));
    List<Plan.Entry> steps =
        List.of(
            new Plan.Entry("a.head", List.of(0), List.of(), List.of()),
            new Plan.Entry("a.workers", List.of(), List.of("a.head"), List.of()),
            new Plan.Entry("a.joined", List.of(0), List.of("a.workers"), List.of()));
    run.signal("submit", new Plan(List.of("n0"), steps, "", "digest", "seal"));
    settled();
    assertThat(nodes.log).noneMatch(line -> line.startsWith("a.joined"));
  }

  @Test
  void aCallThatTheWorkerRefusesParks() {
    nodes.script(
        "a.one",
        call -> {
          throw ApplicationFailure.newNonRetryableFailure("not sealed", "Unauthenticated");
        });
    submit(1, "a.one");
    assertThat(settled().outstanding())
        .extracting(StoredProblem::evidence)
        .containsExactly("not sealed");
  }

  @Test
  void aParkedRunCanBeCancelled() {
    nodes.script("a.one", call -> needsOperator("a.one", call, "No card"));
    submit(1, "a.one");
    settled();
    run.cancel();
    assertThatThrownBy(this::result).hasCauseInstanceOf(CanceledFailure.class);
  }

  @Test
  void cancellingLetsTheChangeInHandEndAndStartsNoOther() {
    CountDownLatch cancelled = new CountDownLatch(1);
    nodes.script(
        "a.one",
        call ->
            call.verb() == Call.Verb.INSPECT
                ? drift("First")
                : awaited(cancelled, drift("Second")));
    submit(1, "a.one");
    until(status -> nodes.log.contains("a.one n0: First"));
    run.cancel();
    assertThat(status().changes()).isZero();
    cancelled.countDown();
    assertThatThrownBy(this::result).hasCauseInstanceOf(CanceledFailure.class);
    assertThat(status().changes()).isEqualTo(1);
    assertThat(nodes.log).doesNotContain("a.one n0: Second");
  }

  @Test
  void aRunThatNeverGetsAPlanEnds() {
    assertThatThrownBy(this::result).cause().hasMessageContaining("No plan");
  }

  @Test
  void aLongPassContinuesAsNewWithoutRepeatingAStep() {
    String first = run.getExecution().getRunId();
    String[] steps =
        IntStream.range(0, 18)
            .mapToObj(i -> "a.s" + i + (i == 0 ? "" : " a.s" + (i - 1)))
            .toArray(String[]::new);
    nodes.changes("a.s0", "Write a file", false);
    List<InitialInspection.Inspected> all =
        IntStream.range(0, 18 * 64).mapToObj(i -> nodes.satisfied("a.s" + i / 64, i % 64)).toList();
    nodes.sweep = () -> nodes.log.isEmpty() ? List.of() : all;
    submit(64, steps);
    Status status = result();
    assertThat(List.of(status.pass(), status.changes())).containsExactly(2, 64);
    assertThat(nodes.log).hasSize(64 * 19).doesNotHaveDuplicates();
    HistoryEvent end = temporal.getWorkflowClient().fetchHistory("attic", first).getLastEvent();
    assertThat(end.hasWorkflowExecutionContinuedAsNewEventAttributes()).isTrue();
    assertThat(end.getEventId()).isLessThan(10_000);
  }

  private static boolean met(CyclicBarrier barrier) {
    try {
      barrier.await(30, TimeUnit.SECONDS);
      return true;
    } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
      return false;
    }
  }
}
