package dev.strixup.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.workflows.bench.BenchWorkflow;
import dev.strixup.workflows.trial.EarlierTrialWorkflow;
import dev.strixup.workflows.trial.RunWorkflow;
import dev.strixup.workflows.watch.WatchWorkflow;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.common.WorkflowExecutionHistory;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.testing.WorkflowReplayer;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Histories that real engines recorded. Users have runs like these in flight, so each must always
 * replay. They were made in other JVMs, so this also catches an order that depends on hashing.
 */
class ReplayTest {
  static List<Path> histories() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/histories"))) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("histories")
  void aRecordedRunReplays(Path file) throws Exception {
    WorkflowExecutionHistory history;
    try (InputStream json = new GZIPInputStream(Files.newInputStream(file))) {
      history = WorkflowExecutionHistory.fromJson(new String(json.readAllBytes(), UTF_8));
    }
    try (TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance()) {
      Worker worker =
          temporal.newWorker(
              "replay",
              WorkerOptions.newBuilder().setDefaultDeadlockDetectionTimeout(60_000).build());
      worker.registerWorkflowImplementationTypes(
          BenchWorkflow.class,
          BringUpWorkflow.class,
          EarlierTrialWorkflow.class,
          RunWorkflow.class,
          WatchWorkflow.class);
      WorkflowReplayer.replayWorkflowExecution(history, worker);
    }
    assertThat(history.getEvents()).anyMatch(HistoryEvent::hasActivityTaskCompletedEventAttributes);
  }
}
