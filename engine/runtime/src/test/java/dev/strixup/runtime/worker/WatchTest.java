package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.fake.FakeWebhook;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.WatchSchedule;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Webhook;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.watch.Watch;
import io.temporal.client.WorkflowOptions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each check is started by hand here, since the test server has no schedules. */
class WatchTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);
  @RegisterExtension final FakeWebhook webhook = new FakeWebhook();

  private final Home home = engine.nodes().home();
  private final FakeMachine worker = engine.machine(1);
  private final FakeStep service = FakeStep.writing("a.service", "service");
  private final FakeStep gpu =
      FakeStep.of(
          "a.gpu",
          inspection ->
              FakeStep.has(inspection.node(), "/run/wedged")
                  ? Finding.needsReboot("wedged")
                  : Finding.satisfied());

  @BeforeEach
  void bringUp() {
    engine.install(service, gpu).apply();
  }

  @Test
  void itTellsOnceOfAFailureAndOnceOfTheRecoveryAndChangesNothing() {
    watch(false);
    assertThat(check()).isEqualTo("well");
    worker.edit(node -> node.files().remove("service"));

    webhook.status = 503;
    assertThat(check()).isEqualTo("failing");
    assertThat(WatchRecord.read(home, FakeCluster.NAME).undelivered()).endsWith("503");
    webhook.status = 204;
    check();
    check();
    worker.edit(node -> node.file("service", ""));
    check();
    check();

    assertThat(webhook.states()).containsExactly("failing", "recovered");
    assertThat(webhook.received.get(0).at("/findings/0/node").asText()).isEqualTo("node2");
    assertThat(worker.guarded()).containsExactly("touch service");
  }

  @Test
  void aClusterThatWasTakenDownIsSkipped() {
    watch(true);
    engine.perform(new Request.Down(false, false));

    assertThat(check()).isEqualTo("skipped: it was taken down");
    assertThat(webhook.received).isEmpty();
  }

  @Test
  void mendingRebootsAWedgedNodeButNotTwiceInAnHour() {
    watch(true);
    worker.edit(node -> node.file("/run/wedged", "").files().remove("service"));
    check();
    assertThat(engine.settled().state()).isEqualTo(Status.State.DONE);
    assertThat(engine.latest().kind()).isEqualTo(RunKind.MEND);
    assertThat(check()).isEqualTo("well");

    worker.edit(node -> node.file("/run/wedged", ""));
    check();

    assertThat(engine.latest().open()).isFalse();
    assertThat(List.of(engine.machine(0).node().reboots(), worker.node().reboots()))
        .containsExactly(0, 1);
    assertThat(webhook.states()).containsExactly("failing", "recovered", "failing");
    assertThat(webhook.received.get(2).get("text").asText()).contains("within the hour");
  }

  @Test
  void aParkedChangeIsLeftToItsOwnerAndOneThatWasGivenUpIsTakenBack() {
    watch(true);
    FakeStep stuck = FakeStep.of("b.stuck", inspection -> Finding.needsOperator("No", "", ""));
    engine.install(service, gpu, stuck, FakeStep.writing("b.extra", "extra")).apply();
    worker.edit(node -> node.files().remove("service"));
    worker.unplug();
    check();
    assertThat(webhook.received.get(0).get("text").asText())
        .contains("Cannot reach node2", "is parked");

    worker.plugIn();
    engine.cancel();
    engine.ended();
    check();

    assertThat(engine.settled().state()).isEqualTo(Status.State.DONE);
    assertThat(worker.node().files()).containsKey("service").doesNotContainKey("extra");
  }

  private void watch(boolean mend) {
    new WatchSpec(60, Webhook.of(webhook.url(), home), Webhook.NONE, mend, 0)
        .save(home, FakeCluster.NAME);
  }

  private String check() {
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(Watch.id(FakeCluster.NAME))
            .setTaskQueue(WatchSchedule.taskQueue(home))
            .build();
    return engine.client().newWorkflowStub(Watch.class, options).run(FakeCluster.NAME);
  }
}
