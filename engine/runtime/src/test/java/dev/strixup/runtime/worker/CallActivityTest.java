package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.Status;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CallActivityTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  @Test
  void aPlanCopiedFromAHistoryStartsNoWorkAndTheOwnersApplyTakesTheRunOver() {
    engine.install(FakeStep.writing("a.files", "one")).apply();
    List<HistoryEvent> events = engine.events();
    String queue =
        events.get(0).getWorkflowExecutionStartedEventAttributes().getTaskQueue().getName();
    String plan =
        events.stream()
            .filter(HistoryEvent::hasWorkflowExecutionSignaledEventAttributes)
            .map(event -> event.getWorkflowExecutionSignaledEventAttributes().getInput())
            .findFirst()
            .orElseThrow()
            .getPayloads(0)
            .getData()
            .toStringUtf8();
    engine.machine(0).node().files().remove("one");

    WorkflowStub copy =
        engine
            .client()
            .newUntypedWorkflowStub(
                BringUp.TYPE,
                WorkflowOptions.newBuilder()
                    .setWorkflowId(FakeCluster.NAME)
                    .setTaskQueue(queue)
                    .build());
    copy.start(Map.of());
    copy.signal("submit", Json.read(plan, Plan.class));
    Status parked = engine.settled();
    assertThat(parked.state()).isEqualTo(Status.State.PARKED);
    assertThat(parked.outstanding())
        .isNotEmpty()
        .allMatch(problem -> problem.evidence().contains("not authenticated"));
    assertThat(engine.machine(0).has("one")).isFalse();

    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
    assertThat(engine.machine(0).has("one")).isTrue();
  }
}
