package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DownCommandTest extends OnFakeNodes {

  @Test
  void itListsWhatItStopsAndKeepsTheRecordAndApplyBringsItBack() {
    desk.apply("");

    assertThat(laptop.typing("down", "y").exits(0).out())
        .contains("node2 [app.service]: Remove service", "attic is down: 2 changes");
    assertStopped();
    assertThat(head.has("pin")).isTrue();
    desk.ok("doctor");
    assertNothingWritten(() -> desk.ok("down"));

    desk.apply("");
    assertServing(USUAL);
  }

  @Test
  void aPurgeLeavesOnlyWhatWasFetchedAndFreesTheNodesForAnotherCluster() {
    desk.apply("");
    desk.ok("bench");

    desk.ok("down --purge --yes");

    assertStopped();
    assertThat(head.snapshot()).containsKey("weights/small").doesNotContainKey("pin");
    assertThat(List.of(head, worker))
        .allSatisfy(it -> assertThat(it.recordFile().getParent()).doesNotExist());
    assertThat(desk.run("rollback --yes").exits(1).err()).contains("needs a proven state");
    laptop.named("cellar").listing("node2").apply("");
  }

  @Test
  void aPowerOffIsRecordedBeforeTheNodeGoesOffAndLeavesTheServicesToStartAtBoot() {
    letTheHeadSwitchOff();
    desk.listing("node1").apply("");

    assertThat(desk.ok("down --power-off --yes --json").at("/power/0/state")).isEqualTo("off");

    head.restart();
    head.plugIn();
    assertThat(laptop.listing("node1").history()).containsExactly("1 apply done", "2 down done");
    assertThat(head.text(FakeApp.SERVICE)).hasValue(USUAL);
    assertThat(laptop.ok("apply --yes").out()).contains("0 changes").doesNotContain("Waiting");
  }

  @Test
  void itEndsARunningApplyWithoutRestoringAnything() {
    desk.apply("");
    CompletableFuture<Commands.Result> apply = applySlowly(desk);

    desk.ok("down --yes");

    apply.join().exits(1);
    assertStopped();
    assertThat(worker.guarded()).containsExactly("put service", "put service", "rm -f service");
  }

  @Test
  void itWorksAndIsRecordedOnAComputerWhoseEngineDoesNotStart() {
    desk.apply("");
    laptop.engineBroken = true;

    assertThat(laptop.ok("down --yes").err()).contains("without the engine");

    assertStopped();
    assertNoLease();
    assertThat(desk.history()).containsExactly("1 apply done", "2 down done");
  }
}
