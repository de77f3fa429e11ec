package dev.strixup.workflows;

import static dev.strixup.workflows.FakeWorker.blocked;
import static dev.strixup.workflows.FakeWorker.drift;
import static dev.strixup.workflows.FakeWorker.holds;
import static dev.strixup.workflows.FakeWorker.reboot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class BringUpTest {
  private final TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance();
  private final FakeWorker nodes = new FakeWorker();
  private WorkflowStub run;

  @BeforeEach
  void startWorker() {
    Worker worker =
        temporal.newWorker(
            "queue", WorkerOptions.newBuilder().setDefaultDeadlockDetectionTimeout(60_000).build());
    worker.registerWorkflowImplementationTypes(BringUpWorkflow.class);
    worker.registerActivitiesImplementations(nodes);
    temporal.start();
    run =
        temporal
            .getWorkflowClient()
            .newUntypedWorkflowStub(
                BringUp.TYPE,
                WorkflowOptions.newBuilder().setWorkflowId("attic").setTaskQueue("queue").build());
    run.start(new Ledger());
  }

  @AfterEach
  void stop() {
    temporal.close();
  }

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
      nodes.script(step, call -> met(both) ? holds(step, call) : blocked(step, call, "alone"));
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
  void aNodeIsRebootedOnceForAllItsReasons() {
    nodes.changes("a.one", "Set an argument", true);
    nodes.changes("b.one", "Join a group", true);
    submit(3, "a.one", "b.one", "c.later a.one");
    Status status = result();
    assertThat(status.reboots()).isEqualTo(3);
    assertThat(List.of(nodes.boots(0), nodes.boots(1), nodes.boots(2))).containsOnly(1);
    assertThat(nodes.log.indexOf("c.later n0: inspect"))
        .isGreaterThan(nodes.log.indexOf("node n2: reboot"));
  }

  @Test
  void oneNodeRebootsFirstAndTheControllerLast() {
    nodes.script(
        "a.one",
        call -> nodes.boots(call.node()) == 0 ? reboot(call.node() == 0) : holds("a.one", call));
    submit(4, "a.one");
    result();
    List<String> reboots = nodes.log.stream().filter(line -> line.endsWith("reboot")).toList();
    assertThat(reboots).hasSize(4).startsWith("node n1: reboot").endsWith("node n0: reboot");
  }

  @Test
  void whenTheFirstRebootFailsNoOtherNodeIsRebooted() {
    nodes.script("a.one", call -> reboot(false));
    nodes.script(Call.NODE, call -> blocked(Call.NODE, call, "It refuses"));
    submit(3, "a.one");
    assertThat(settled().outstanding()).extracting(Remark::problem).containsExactly("It refuses");
    assertThat(nodes.log)
        .filteredOn(line -> line.endsWith("reboot"))
        .containsExactly("node n0: reboot");
  }

  @Test
  void aBlockedStepDoesNotHoldBackAnotherStepsReboot() {
    nodes.script(
        "a.card",
        call -> nodes.boots(0) == 0 ? blocked("a.card", call, "No card") : holds("a.card", call));
    nodes.changes("b.arguments", "Set an argument", true);
    submit(1, "a.card", "b.arguments");
    assertThat(settled().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void theSameRebootRequestAfterAProvenRebootParks() {
    nodes.script("a.one", call -> reboot(false));
    submit(1, "a.one");
    Status status = settled();
    assertThat(status.outstanding())
        .singleElement()
        .extracting(Remark::evidence)
        .isEqualTo("not live");
    assertThat(nodes.boots(0)).isEqualTo(1);
  }

  @Test
  void theSameDriftTwiceParksWithItsCauseIfKnown() {
    Remark cause = new Remark("n0", "b.one", "The job failed", "exit 1", "Look.");
    nodes.script("a.one", call -> drift("Write a file"));
    nodes.script(
        "b.one", call -> new Verdict.Drifts(List.of(new Work("Install", false)), List.of(cause)));
    submit(1, "a.one", "b.one");
    Status status = settled();
    assertThat(status.outstanding())
        .extracting(Remark::evidence)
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
                ? holds("a.one", call, "ready")
                : new Verdict.Waits("pulling"));
    submit(2, "a.one");
    assertThat(result().notes())
        .containsExactly(new Status.Note("a.one", List.of("n0", "n1"), "ready"));
  }

  @Test
  void aRunStaysParkedForWeeksAndFinishesOnResume() {
    nodes.script("a.one", call -> blocked("a.one", call, "Old firmware"));
    nodes.script("b.one", call -> blocked("b.one", call, "No cable"));
    submit(2, "a.one", "b.one", "c.later a.one");
    Status parked = settled();
    assertThat(parked.outstanding()).hasSize(4);
    int calls = nodes.log.size();

    temporal.sleep(Duration.ofDays(45));
    assertThat(status()).isEqualTo(parked);
    assertThat(nodes.log).hasSize(calls).noneMatch(line -> line.startsWith("c.later"));

    nodes.script("a.one", call -> holds("a.one", call));
    nodes.script("b.one", call -> holds("b.one", call));
    run.signal("resume");
    Status done = result();
    assertThat(done.outstanding()).isEmpty();
    assertThat(Duration.ofMillis(done.since() - done.startedAt()))
        .isGreaterThanOrEqualTo(Duration.ofDays(45));
  }

  @Test
  void anEditedPlanReplacesTheOneThatWasParked() {
    nodes.script("a.one", call -> blocked("a.one", call, "No card"));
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
    nodes.script("a.one", call -> awaited(joined, holds("a.one", call)));
    submit(1, "a.one");
    until(status -> status.pass() == 1);
    submit(1, "a.one");
    status();
    joined.countDown();
    assertThat(result().pass()).isEqualTo(1);
  }

  @Test
  void anUnexpectedBootStartsANewPassAndIsNotCounted() {
    AtomicBoolean once = new AtomicBoolean();
    nodes.script(
        "a.one",
        call -> {
          if (!once.getAndSet(true)) {
            nodes.restart(0);
          }
          return holds("a.one", call);
        });
    submit(1, "a.one", "a.two a.one");
    Status status = result();
    assertThat(List.of(status.pass(), status.reboots())).containsExactly(2, 0);
    assertThat(nodes.log).filteredOn(line -> line.startsWith("a.one")).hasSize(2);
  }

  @Test
  void aFailureDuringAnotherNodesPowerCutDoesNotPark() {
    nodes.script(
        "a.two",
        call -> {
          if (call.node() == 0 && nodes.boots(1) == 0) {
            nodes.restart(1);
            return blocked("a.two", call, "The peer does not answer");
          }
          return holds("a.two", call);
        });
    List<Plan.Entry> steps =
        List.of(
            new Plan.Entry("a.one", List.of(0, 1), List.of(), List.of()),
            new Plan.Entry("a.two", List.of(0), List.of("a.one"), List.of()));
    run.signal("submit", new Plan(List.of("n0", "n1"), steps, "", "digest", "seal"));
    assertThat(settled().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void aStepWithNoNodesStillPassesItsOrderOn() {
    nodes.script("a.head", call -> blocked("a.head", call, "Down"));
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
    assertThat(settled().outstanding()).extracting(Remark::evidence).containsExactly("not sealed");
  }

  @Test
  void aParkedRunCanBeCancelled() {
    nodes.script("a.one", call -> blocked("a.one", call, "No card"));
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
    submit(64, steps);
    Status status = result();
    assertThat(List.of(status.pass(), status.changes())).containsExactly(1, 64);
    assertThat(nodes.log).hasSize(64 * 19).doesNotHaveDuplicates();
    HistoryEvent end = temporal.getWorkflowClient().fetchHistory("attic", first).getLastEvent();
    assertThat(end.hasWorkflowExecutionContinuedAsNewEventAttributes()).isTrue();
    assertThat(end.getEventId()).isLessThan(10_000);
  }

  /** Each step is its id, then those that it follows and reads. */
  private void submit(int count, String... steps) {
    List<Integer> all = IntStream.range(0, count).boxed().toList();
    List<Plan.Entry> entries = new ArrayList<>();
    for (String step : steps) {
      List<String> words = List.of(step.split(" "));
      List<String> after = words.subList(1, words.size());
      entries.add(new Plan.Entry(words.get(0), all, after, count > 8 ? List.of() : after));
    }
    run.signal(
        "submit",
        new Plan(all.stream().map(n -> "n" + n).toList(), entries, "", entries.toString(), "seal"));
  }

  /** The test server has left a query unanswered around a run's end, so it is asked again. */
  private Status status() {
    Status status = null;
    for (int tries = 0; status == null && tries < 10; tries++) {
      status =
          CompletableFuture.supplyAsync(
                  () -> run.query("status", Status.class), task -> new Thread(task).start())
              .completeOnTimeout(null, 10, TimeUnit.SECONDS)
              .join();
    }
    assertThat(status).as("the answer to a query").isNotNull();
    return status;
  }

  private Status result() {
    return run.getResult(Status.class);
  }

  private Status settled() {
    return until(status -> status.state() != Status.State.RUNNING);
  }

  private Status until(Predicate<Status> condition) {
    Status status = status();
    while (!condition.test(status)) {
      LockSupport.parkNanos(10_000_000);
      status = status();
    }
    return status;
  }

  private static boolean met(CyclicBarrier barrier) {
    try {
      barrier.await(30, TimeUnit.SECONDS);
      return true;
    } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
      return false;
    }
  }

  private static Verdict awaited(CountDownLatch latch, Verdict verdict) {
    try {
      latch.await();
      return verdict;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
