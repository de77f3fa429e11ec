package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.fake.FakeWebhook;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.runs.WatchSchedule;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Webhook;
import dev.strixup.workflows.watch.Watch;
import io.temporal.client.WorkflowOptions;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the webhook and the heartbeat's URL get from the real workflow. */
class WatchAlertsTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);
  @RegisterExtension final FakeWebhook outside = new FakeWebhook();

  private final Home home = engine.nodes().home();
  private final Path known = new ClusterFolder(home, FakeCluster.NAME).file("known.json");
  private volatile Finding finding = Finding.satisfied();

  @BeforeEach
  void watch() {
    engine.install(FakeStep.of("a.disk", inspection -> finding)).apply();
    Webhook url = Webhook.of(outside.url(), home);
    new WatchSpec(60, url, url, false, 0).save(home, FakeCluster.NAME);
  }

  @Test
  void eachCheckSendsAHeartbeatAndOneThatIsRefusedIsRecorded() {
    check();
    outside.status = 503;
    check();

    assertThat(outside.gets).hasValue(2);
    assertThat(WatchRecord.read(home, FakeCluster.NAME).missedHeartbeat()).endsWith("503");
  }

  @Test
  void noHeartbeatIsSentUntilTheAlertHasArrived() {
    outside.status = 503;
    finding = Finding.needsOperator("The disk is full", "", "");
    check();
    assertThat(outside.gets).hasValue(0);

    outside.status = 204;
    check();
    assertThat(outside.states()).containsExactly("failing");
    assertThat(outside.gets).hasValue(1);
  }

  @Test
  void aStateFolderThatNoLongerNamesTheNodesRaisesAnAlert() {
    PrivateFiles.delete(known);

    assertUnmade("no longer names the nodes");
  }

  @Test
  void aLookThatFailsAltogetherRaisesAnAlert() {
    PrivateFiles.delete(known);
    PrivateFiles.folder(known);

    assertUnmade("could not be made");
  }

  @Test
  void nodesThatHaveLostTheirRecordRaiseAnAlert() {
    PrivateFiles.delete(engine.machine(0).recordFile());

    assertUnmade("no longer have a record");
  }

  @Test
  void aNodeThatAnotherClusterHasTakenRaisesAnAlert() {
    Path file = engine.machine(0).recordFile();
    String id = Json.readFile(file, ClusterRecord.class).orElseThrow().id();
    String ours = PrivateFiles.read(file).orElseThrow();
    PrivateFiles.write(
        file, ours.replace(id, "other").replace("attic", "cellar").replace("node1", "node9"));

    assertUnmade("belongs to the cluster cellar");
  }

  private void assertUnmade(String words) {
    assertThat(List.of(check(), check())).containsOnly("failing");
    assertThat(outside.states()).containsExactly("failing");
    assertThat(outside.received.get(0).get("text").asText()).contains(words);
    assertThat(outside.gets).hasValue(0);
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
