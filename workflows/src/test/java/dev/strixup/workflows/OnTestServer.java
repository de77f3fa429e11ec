package dev.strixup.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A run on the test server that waits for its plan, with a {@link FakeWorker} for its calls. */
@Timeout(120)
abstract class OnTestServer {
  final TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance();
  final FakeWorker nodes = new FakeWorker();
  WorkflowStub run;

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
    run.start(new RunState());
  }

  @AfterEach
  void stop() {
    temporal.close();
  }

  /** Each step is given as its id, followed by the steps that it follows and reads facts from. */
  void submit(int count, String... steps) {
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

  Status status() {
    return run.query("status", Status.class);
  }

  Status result() {
    return run.getResult(Status.class);
  }

  Status settled() {
    return until(status -> status.state() != Status.State.RUNNING);
  }

  Status until(Predicate<Status> condition) {
    Status status = status();
    while (!condition.test(status)) {
      assertThat(Thread.interrupted()).as("out of time, at %s", status).isFalse();
      LockSupport.parkNanos(10_000_000);
      status = status();
    }
    return status;
  }

  static StoredFinding awaited(CountDownLatch latch, StoredFinding finding) {
    try {
      latch.await();
      return finding;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
