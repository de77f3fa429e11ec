package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.trial.ClusterRun;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.trial.TrialStatus;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What someone with the Temporal port, and without the key, can copy from a history. */
class CallActivityTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  private String queue;
  private RunLine old;
  private Map<String, String> before;

  @BeforeEach
  void bringUpAndDrift() {
    engine.install(FakeStep.writing("a.files", "one")).apply();
    queue = new Signatures(engine.nodes().home().key()).taskQueue();
    old = engine.latest().line();
    engine.machine(0).edit(node -> node.files().remove("one"));
    before = engine.machine(0).snapshot();
  }

  @ParameterizedTest
  @ValueSource(strings = {"attic/1-apply", "attic/2-apply"})
  void anOldRunsSignedSpecStartsNoWorkUnderItsOwnIdOrAnother(String id) {
    TrialSpec spec =
        read(
            engine.ownEvents().stream()
                .filter(HistoryEvent::hasWorkflowExecutionSignaledEventAttributes)
                .findFirst()
                .orElseThrow()
                .getWorkflowExecutionSignaledEventAttributes()
                .getInput(),
            TrialSpec.class);

    WorkflowStub copy = stub(ClusterRun.TYPE, id);
    copy.start();
    copy.signal("submit", spec);

    while (copy.query("status", TrialStatus.class).own().state() == Status.State.RUNNING) {
      Parallel.sleep(Duration.ofMillis(20));
    }
    assertRefused(copy.query("status", TrialStatus.class).causes());
  }

  @Test
  void thePlanOfAChildThatHasEndedStartsNoWork() {
    HistoryEvent start = engine.events().get(0);
    WorkflowStub copy = stub(BringUp.TYPE, old.workflowId() + "/1-steps");
    copy.start(read(start.getWorkflowExecutionStartedEventAttributes().getInput(), RunState.class));

    assertThatThrownBy(() -> copy.getResult(Status.class))
        .isInstanceOf(WorkflowFailedException.class);
    assertRefused(copy.query("status", Status.class).outstanding());
  }

  private void assertRefused(List<StoredProblem> problems) {
    assertThat(problems)
        .isNotEmpty()
        .allMatch(problem -> problem.evidence().contains("not authenticated"));
    assertThat(engine.machine(0).snapshot()).isEqualTo(before);

    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
    assertThat(engine.machine(0).has("one")).isTrue();
  }

  private WorkflowStub stub(String type, String id) {
    return engine
        .client()
        .newUntypedWorkflowStub(
            type, WorkflowOptions.newBuilder().setWorkflowId(id).setTaskQueue(queue).build());
  }

  private static <T> T read(Payloads input, Class<T> type) {
    return Json.read(input.getPayloads(0).getData().toStringUtf8(), type);
  }
}
