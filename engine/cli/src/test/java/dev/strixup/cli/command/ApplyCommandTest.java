package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ApplyCommandTest extends OnFakeNodes {
  @Test
  void itShowsWhatChangesAndEndsWithTheResultAndVerboseShowsTheRest() {
    String first = desk.with("").ok("apply --yes").out();
    String again = desk.ok("apply --yes").out();
    String verbose = desk.ok("apply --yes --verbose").out();

    assertThat(first).contains("Write service").doesNotContain("satisfied", FakeApp.DETAIL);
    assertThat(again.strip()).startsWith("attic is done: 0 changes").endsWith(FakeApp.RESULT);
    assertThat(verbose).containsSubsequence("satisfied", FakeApp.DETAIL, "is done", FakeApp.RESULT);
  }

  @Test
  void itShowsThePlanAndChangesNothingUntilTheUserAgrees() {
    assertNothingWritten(
        () -> {
          assertThat(desk.ok("plan").out()).contains("[app.fetch]: Write weights/small");
          assertThat(desk.run("apply").exits(2).err()).contains("Add --yes");
          assertThat(desk.typing("apply", "n").exits(1).err()).contains("did not agree");
          assertThat(desk.run("status").exits(1).err()).contains("has had no run yet");
        });

    assertThat(desk.typing("apply", "y").exits(0).out())
        .contains("Write weights/small", "attic is done: 5 changes");
    assertServing(USUAL);
    assertNoLease();
    assertThat(record(worker)).isEqualTo(record(head));
    assertThat(desk.ok("plan --json").at("/changes")).isEqualTo("0");
  }

  @Test
  void withNothingToChangeItWritesNothingOnTheNodesFromEitherComputer() {
    desk.apply("");

    assertNothingWritten(
        () -> {
          assertThat(desk.apply("").at("/changes")).isEqualTo("0");
          assertThat(laptop.apply("").at("/changes")).isEqualTo("0");
        });
    assertThat(desk.history()).containsExactly("1 apply done", "2 apply done");
  }

  @Test
  void aFailedEditIsRestoredAndParksWithoutTheLeaseUntilItIsResumed() {
    desk.apply("");

    Commands.Result parked = desk.with("flags: bad").run("apply --yes --json").exits(3);
    assertThat(parked.at("/restored")).isEqualTo("true");
    assertThat(parked.at("/outstanding/0/problem")).isEqualTo("The model writes nonsense");
    assertServing(USUAL);
    assertNoLease();
    assertThat(desk.run("status").exits(3).out()).contains("strixup resume");

    app.badWorks = true;
    assertThat(desk.ok("resume --json").at("/number")).isEqualTo("2");
    assertServing("small bad v1");
    assertThat(laptop.history()).containsExactly("1 apply done", "2 apply done");
  }

  @Test
  void aFailedEditIsRestoredAlthoughNothingServedAsItBegan() {
    desk.apply("");
    stopService();

    desk.with("flags: bad").run("apply --yes").exits(3);

    assertServing(USUAL);
  }

  @Test
  void aFailedEditIsNotRestoredAfterDown() {
    desk.apply("");
    desk.ok("down --yes");

    assertThat(laptop.with("flags: bad").run("apply --yes --json").exits(3).at("/restored"))
        .isEqualTo("false");
    assertServing("small bad v1");
  }

  @Test
  void aFailedEditIsLeftInPlaceOnRequestAndRollbackUndoesIt() {
    desk.apply("");

    desk.with("flags: bad").run("apply --yes --no-restore").exits(3);
    assertServing("small bad v1");

    assertThat(desk.ok("rollback --yes").out()).contains("This ends the apply that is parked");
    assertServing(USUAL);
  }

  @Test
  void aMovedModelFileIsNamedBeforeTheWayBackIsNeeded() {
    head.edit(node -> node.file("/old.gguf", ""));
    desk.apply("model: /old.gguf");
    head.edit(node -> node.file("/new.gguf", "").files().remove("/old.gguf"));
    desk.with("model: /new.gguf");

    assertNothingWritten(
        () ->
            assertThat(List.of(desk.ok("plan").err(), desk.typing("apply", "n").err()))
                .allSatisfy(
                    said ->
                        assertThat(said)
                            .contains(
                                "the last good state cannot be brought back",
                                "no model /old.gguf")));
  }

  @Test
  void anApplyWhoseFileALaterOneReplacesDoesNotReportSuccess() {
    desk.apply("");
    CompletableFuture<Commands.Result> first = applySlowly(desk);

    assertThat(desk.apply("flags: fast").at("/number")).isEqualTo("2");

    assertThat(first.join().exits(1).at("/state")).isEqualTo("superseded");
    assertServing("small fast v1");
    desk.ok("rollback --yes");
    assertServing(USUAL);
  }

  @Test
  void aDetachedRunIsJoinedByTheSameFileAndKeepsOtherCommandsOut() {
    desk.apply("");
    app.loads = "slow";
    assertThat(desk.with("flags: slow").ok("apply --yes --detach --json").at("/state"))
        .isEqualTo("running");
    desk.awaiting("loading");

    for (String command : List.of("upgrade -y", "rollback -y", "restart -y", "prune -y", "bench")) {
      assertThat(desk.run(command).exits(1).err())
          .contains("strixup apply is running on attic, so nothing was changed");
    }
    CompletableFuture<Commands.Result> joined = desk.untilItSays("apply", "Joining the apply");
    finishLoading();

    joined.join().exits(0);
    assertThat(desk.history()).containsExactly("1 apply done", "2 apply done");
  }

  @Test
  void aNodeThatIsAwayIsNamedAndNothingStarts() {
    worker.unplug();

    assertNothingWritten(
        () -> assertThat(desk.run("apply --yes").exits(1).err()).contains("Cannot reach node2"));
  }
}
