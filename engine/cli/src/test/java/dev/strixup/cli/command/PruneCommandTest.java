package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PruneCommandTest extends OnFakeNodes {

  @BeforeEach
  void serve() {
    desk.apply("");
  }

  @Test
  void whatRollbackNeedsIsKeptFromEveryComputerAndTheRestIsListedAndFreed() {
    desk.apply("model: medium");
    assertThat(laptop.with("model: medium").ok("prune --yes --json").at("/freedBytes"))
        .isEqualTo("0");

    desk.apply("model: large");
    assertNothingWritten(
        () ->
            assertThat(laptop.typing("prune", "n").exits(1).out())
                .contains("weights/small")
                .doesNotContain("weights/large"));
    assertThat(laptop.ok("prune --yes --json").at("/freedBytes")).isEqualTo("100");

    assertThat(head.snapshot())
        .containsKeys("weights/medium", "weights/large")
        .doesNotContainKey("weights/small");
    desk.ok("rollback --yes");
    assertServing("medium plain v1");
  }

  @Test
  void theServedModelIsKeptAfterAnOlderStateFolderAndFileAreRestored() throws IOException {
    Runnable restore = desk.backUp();
    desk.apply("model: large");
    restore.run();

    assertThat(desk.with("").ok("prune --yes").out()).contains("nothing to free");
    assertThat(desk.ok("status --json").at("/fileDiffers")).isEqualTo("true");
    desk.ok("rollback --yes");
    assertThat(desk.history()).containsExactly("1 apply done", "2 apply done", "3 rollback done");
  }

  @Test
  void whatWasDeletedBeforeTheConnectionBrokeCountsAsFreed() {
    head.edit(node -> node.file("weights/old", "").file("weights/older", ""));
    head.loseAnswerTo("rm -f weights/old");

    assertThat(desk.ok("prune --yes --json").at("/freedBytes")).isEqualTo("200");
  }
}
