package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.record.Lease;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.ssh.Endpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One computer learns from the nodes what another has done. */
class TwoComputersTest extends OnFakeNodes {

  @Test
  void theSecondKnowsTheRunsAndRestoresTheLastGoodState() {
    desk.apply("model: large");
    assertThat(laptop.history()).isEqualTo(desk.history());
    assertThat(laptop.ok("status").out()).contains("Last run: apply");

    laptop.with("flags: bad").run("apply --yes").exits(3);

    assertServing("large plain v1");
    assertThat(desk.run("status").exits(3).out())
        .contains("writes nonsense", "on another computer");
    assertThat(desk.run("resume").exits(1).err()).contains("parked on another computer");
  }

  @Test
  void theSecondMayKnowTheNodesByOtherNamesAndAddresses() {
    desk.apply("");
    app.published = "v2";
    desk.ok("upgrade --yes");
    laptop.listing("halo1", "halo2");

    assertThat(laptop.ok("status --json").at("/fileDiffers")).isEqualTo("false");
    assertNothingWritten(() -> laptop.apply(""));
    laptop.ok("rollback --yes");
    assertServing(USUAL);
    assertThat(laptop.dialled)
        .extracting(Endpoint::host)
        .containsOnly("halo1.invalid", "halo2.invalid");

    assertNothingWritten(() -> desk.apply(""));
    assertThat(desk.dialled)
        .extracting(Endpoint::host)
        .containsOnly("node1.invalid", "node2.invalid");
  }

  @Test
  void aParkedRunHoldsNobodyUpAndIsSupersededWhenItIsResumed() {
    desk.apply("");
    desk.with("flags: bad").run("apply --yes").exits(3);

    assertThat(laptop.with("flags: fast").ok("apply --yes").out()).doesNotContain("Waiting");

    assertNothingWritten(
        () -> assertThat(desk.run("resume --json").exits(1).at("/state")).isEqualTo("superseded"));
    assertThat(desk.history())
        .containsExactly("1 apply done", "2 apply superseded", "3 apply done");
  }

  @Test
  void aParkedRunThatWasOvertakenTakesNoNewFile() {
    desk.apply("");
    desk.with("flags: bad").run("apply --yes").exits(3);
    laptop.apply("flags: fast");

    desk.apply("model: large");

    assertThat(desk.history())
        .containsExactly("1 apply done", "2 apply superseded", "3 apply done", "4 apply done")
        .isEqualTo(laptop.history());
  }

  @Test
  void aSupersededRunThatIsResumedIsListedAlikeOnBothComputers() {
    desk.apply("");
    desk.with("flags: bad").run("apply --yes").exits(3);
    laptop.apply("flags: fast");

    desk.run("resume").exits(1);

    assertThat(desk.run("history --json").exits(0).json().get("runs"))
        .isEqualTo(laptop.run("history --json").exits(0).json().get("runs"));
  }

  @Test
  void aBadServerThatAnotherRunHasStartedIsReplacedAlthoughItAnswers() {
    desk.apply("");
    desk.with("flags: bad").run("apply --yes --no-restore").exits(3);

    Commands.Result again = laptop.with("flags: bad").run("apply --yes --json").exits(3);

    assertThat(again.at("/restored")).isEqualTo("true");
    assertServing(USUAL);
  }

  @Test
  void anApplyWaitsForTheOthersRunAndOtherCommandsAreRefused() {
    desk.apply("");
    CompletableFuture<Commands.Result> first = applySlowly(desk);

    assertThat(laptop.run("restart --yes").exits(1).err())
        .contains("from another computer, so nothing was changed");
    assertThat(laptop.run("cancel").exits(1).err()).contains("running on another computer");
    CompletableFuture<Commands.Result> second =
        laptop.with("flags: fast").untilItSays("apply --yes", "Waiting for it to end");
    assertServing("small slow v1");
    finishLoading();

    first.join().exits(0);
    second.join().exits(0);
    assertServing("small fast v1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoAppliesAtOnceNeverSplitTheCluster(boolean recorded) {
    if (recorded) {
      desk.apply("");
    }
    CompletableFuture<Commands.Result> one =
        desk.with("flags: one").inBackground("apply --yes --json");
    CompletableFuture<Commands.Result> two =
        laptop.with("flags: two").inBackground("apply --yes --json");

    assertThat(Stream.of(one.join(), two.join()).map(result -> result.at("/state")))
        .as("%s %s", one.join(), two.join())
        .contains("done")
        .isSubsetOf("done", "superseded");
    String winner =
        record(head).states().lastGood().orElseThrow().sections().toString().contains("one")
            ? "one"
            : "two";
    assertServing("small " + winner + " v1");
    (winner.equals("one") ? one : two).join().exits(0);
    assertThat(record(worker)).isEqualTo(record(head));
    assertNoLease();
  }

  @Test
  void aRunWhoseComputerSleptPastItsLeaseEndsAsSupersededAndChangesNothing() {
    desk.apply("");
    CompletableFuture<Commands.Result> asleep = applySlowly(laptop);
    laptop.online = false;
    Stream.of(head, worker).forEach(machine -> machine.pass(Lease.TERM));

    desk.apply("flags: fast");

    assertNothingWritten(
        () -> {
          laptop.online = true;
          assertThat(asleep.join().exits(1).at("/state")).isEqualTo("superseded");
        });
    desk.ok("rollback --yes");
    assertServing(USUAL);
  }

  @Test
  void aNodeOfOneClusterIsRefusedToAnotherUntilItIsDropped() {
    desk.apply("");
    laptop.named("cellar").listing("node2", "node3");

    assertNothingWritten(
        () -> {
          for (String command :
              List.of("plan", "apply --yes", "down --yes", "down --purge --yes", "prune --yes")) {
            assertThat(laptop.run(command).exits(1).err())
                .contains("node2 belongs to the cluster attic");
          }
        });

    desk.listing("node1").apply("");
    laptop.apply("flags: fast");
    assertThat(Stream.of(head, worker, spare).map(machine -> record(machine).name()))
        .containsExactly("attic", "cellar", "cellar");
  }

  @Test
  void theSameNodesUnderANewNameAreTheSameCluster() {
    desk.apply("");
    desk.apply("model: large");
    String id = record(head).id();

    laptop.named("cellar").apply("model: large");

    assertThat(record(worker))
        .returns(id, ClusterRecord::id)
        .returns("cellar", ClusterRecord::name);
    laptop.ok("rollback --yes");
    assertServing(USUAL);
    assertThat(laptop.history()).hasSize(4);
  }
}
