package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.testkit.Program;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Three fake machines, and two computers whose files list the first two as the cluster attic.
 *
 * <p>The test server hangs if a pass is cancelled at the moment when one of its calls ends. So a
 * test cancels or edits a run only while its one call waits.
 */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class OnFakeNodes {
  /** What the service runs with if the file sets nothing. */
  static final String USUAL = "small plain v1";

  @RegisterExtension final FakeCluster nodes = new FakeCluster(3);

  final FakeMachine head = nodes.machine(0);
  final FakeMachine worker = nodes.machine(1);
  final FakeMachine spare = nodes.machine(2);
  final FakeApp app = new FakeApp();
  final Computer desk = new Computer(nodes, app);
  final Computer laptop = new Computer(nodes, app);

  @BeforeEach
  final void equip() {
    Stream.of(head, worker, spare).forEach(machine -> machine.edit(FakeApp::equip));
  }

  @AfterEach
  final void switchOff() {
    desk.close();
    laptop.close();
  }

  static void await(BooleanSupplier condition) {
    Instant deadline = Instant.now().plusSeconds(120);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).as("the time at which it still waits").isBefore(deadline);
      Parallel.sleep(Duration.ofMillis(100));
    }
  }

  final void assertServing(String service) {
    assertThat(List.of(head.text(FakeApp.SERVICE), worker.text(FakeApp.SERVICE)))
        .containsOnly(Optional.of(service));
  }

  final void assertStopped() {
    assertThat(List.of(head, worker)).noneMatch(machine -> machine.has(FakeApp.SERVICE));
  }

  final void assertNoLease() {
    assertThat(List.of(head.leaseHolder(), worker.leaseHolder())).containsOnly("-");
  }

  final void assertNothingWritten(Runnable commands) {
    List<Map<String, String>> before = snapshots();
    commands.run();
    assertThat(snapshots()).isEqualTo(before);
  }

  private List<Map<String, String>> snapshots() {
    return Stream.of(head, worker, spare).map(FakeMachine::snapshot).toList();
  }

  final void stopService() {
    Stream.of(head, worker).forEach(it -> it.edit(node -> node.files().remove(FakeApp.SERVICE)));
  }

  /** Starts to apply an edit, and returns while its server is loading. */
  final CompletableFuture<Commands.Result> applySlowly(Computer computer) {
    app.loads = "slow";
    CompletableFuture<Commands.Result> result =
        computer.with("flags: slow").inBackground("apply --yes --json");
    computer.awaiting("loading");
    return result;
  }

  final void finishLoading() {
    app.loads = "nothing";
  }

  static ClusterRecord record(FakeMachine machine) {
    return Json.readFile(machine.recordFile(), ClusterRecord.class).orElseThrow();
  }

  void letTheHeadSwitchOff() {
    head.edit(
        node ->
            node.on(
                "power-off.sh",
                command -> {
                  head.unplug();
                  return Program.prints("");
                }));
  }
}
