package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CancelCommandTest extends OnFakeNodes {

  @BeforeEach
  void serve() {
    desk.apply("");
  }

  @Test
  void anEditThatHasStoppedTheServerIsTakenBack() {
    CompletableFuture<Commands.Result> apply = applySlowly(desk);

    assertThat(desk.ok("cancel").out()).contains("the last good state is back");

    assertThat(apply.join().exits(1).at("/state")).isEqualTo("cancelled");
    assertServing(USUAL);
    assertNoLease();
  }

  @Test
  void theNodesAreLeftAsTheyAreOnRequest() {
    CompletableFuture<Commands.Result> apply = applySlowly(desk);

    desk.ok("cancel --no-restore");

    apply.join().exits(1);
    assertServing("small slow v1");
    assertNoLease();
    assertThat(laptop.history()).endsWith("2 apply cancelled");
  }

  @Test
  void aRestartThatHasStoppedTheServerBringsItBack() {
    app.startsLate = true;
    CompletableFuture<Commands.Result> restart = desk.inBackground("restart --yes");
    desk.awaiting("starting late");
    assertStopped();

    CompletableFuture<Commands.Result> cancel = desk.inBackground("cancel");
    desk.until(run -> !run.open() || run.progress().childId().endsWith("restore"));
    app.startsLate = false;

    assertThat(cancel.join().exits(0).out())
        .contains("the restart was cancelled, and the last good state is back");
    restart.join().exits(1);
    assertServing(USUAL);
  }

  @Test
  void aParkedRunIsEndedAndThenThereIsNothingToCancelOrResume() {
    desk.with("flags: bad").run("apply --yes").exits(3);

    desk.ok("cancel");

    assertNothingWritten(
        () -> {
          assertThat(desk.ok("cancel").out()).contains("No run is in progress");
          desk.run("resume").exits(1);
        });
    assertServing(USUAL);
    assertThat(laptop.history()).endsWith("2 apply cancelled");
  }
}
