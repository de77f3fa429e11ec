package dev.strixup.runtime.worker;

import static dev.strixup.runtime.fake.Recorded.assertNothingLost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.daemon.TemporalService;
import dev.strixup.runtime.fake.Recorded;
import dev.strixup.runtime.fake.RecordedServer;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.history.v1.WorkflowExecutionStartedEventAttributes;
import io.temporal.common.WorkflowExecutionHistory;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs from the recorded state folder, as the current worker resumes them: it replays the history,
 * and checks each call against the folder's key. A test server cannot continue from a given
 * history, so {@code lab/tests/test_upgrade.py} tests resuming on a real server.
 */
class RecordedRunTest {

  @Test
  void theParkedRunIsStillParkedForTheSameReason() throws Exception {
    Status status =
        RecordedServer.replayBringUp(Recorded.history("7c1934b-parked.json.gz")).status();
    assertThat(status.state()).isEqualTo(Status.State.PARKED);
    assertThat(status.outstanding())
        .extracting(StoredProblem::node, StoredProblem::step)
        .containsExactly(tuple("node2", "motd.text"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"7c1934b-resumed.json.gz", "7c1934b-continued-2.json.gz"})
  void aRunEndsWithTheStatusThatTheReleaseGaveIt(String file) throws Exception {
    WorkflowExecutionHistory history = Recorded.history(file);
    Payloads result =
        history.getLastEvent().getWorkflowExecutionCompletedEventAttributes().getResult();
    assertNothingLost(json(result), Json.write(RecordedServer.replayBringUp(history).status()));
  }

  @ParameterizedTest
  @CsvSource({
    "7c1934b, resumed",
    "7c1934b, continued-2",
    "93d5bf6, child-in-flight",
    "93d5bf6, prune"
  })
  void everyCallThatAReleaseSignedIsAllowed(String release, String name, @TempDir Path folder)
      throws Exception {
    List<HistoryEvent> events = Recorded.history(release + "-" + name + ".json.gz").getEvents();
    WorkflowExecutionStartedEventAttributes start =
        events.get(0).getWorkflowExecutionStartedEventAttributes();
    Signatures signatures =
        new Signatures(Recorded.home(Recorded.RELEASE.resolveSibling(release), folder).key());
    assertThat(signatures.taskQueue()).isEqualTo(start.getTaskQueue().getName());
    WorkflowExecution run =
        WorkflowExecution.newBuilder()
            .setWorkflowId(start.getWorkflowId())
            .setRunId(start.getOriginalExecutionRunId())
            .build();

    try (RecordedServer server = new RecordedServer(release + "-" + name)) {
      CallVerifier verifier = new CallVerifier(server.client(), signatures);
      assertThat(
              events.stream()
                  .filter(HistoryEvent::hasActivityTaskScheduledEventAttributes)
                  .map(HistoryEvent::getActivityTaskScheduledEventAttributes))
          .isNotEmpty()
          .allSatisfy(
              scheduled -> {
                Call call =
                    TemporalService.converter()
                        .fromPayload(scheduled.getInput().getPayloads(0), Call.class, Call.class);
                assertThat(
                        verifier
                            .check(run, scheduled.getActivityType().getName(), call)
                            .cluster()
                            .name())
                    .isEqualTo(start.getWorkflowId());
              });
    }
  }

  private static String json(Payloads payloads) {
    return payloads.getPayloads(0).getData().toStringUtf8();
  }
}
