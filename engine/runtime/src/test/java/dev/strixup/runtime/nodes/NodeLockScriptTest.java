package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.ssh.LocalProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The node's side of the lock, in a temporary folder. */
@EnabledOnOs(OS.LINUX)
@Timeout(60)
class NodeLockScriptTest {
  private static final int NOT_LEASED = 198;
  private static final int DENIED = 199;

  @TempDir Path folder;

  @Test
  void onlyTheLatestClaimMayRunCommands() {
    lease("A");
    lock("claim", "A", "work", "first");
    assertThat(lock("run", "A", "work", "first", "sh", "-c", "echo ran; exit 3"))
        .isEqualTo(new Output(3, "ran\n", ""));

    lock("claim", "A", "work", "second");
    assertThat(lock("run", "A", "work", "first", "echo", "ran"))
        .isEqualTo(new Output(DENIED, "", "first\n"));
  }

  @Test
  void aCommandThatStillRunsHoldsOffItsRetryAndOtherRunsButNoOtherWork() throws IOException {
    lease("A");
    lock("claim", "A", "work", "first");
    CompletableFuture<Output> lost =
        Parallel.start(
            () ->
                lock(
                    "run",
                    "A",
                    "work",
                    "first",
                    "sh",
                    "-c",
                    "touch began; until [ -e end ]; do sleep 0.02; done"));
    while (Files.notExists(folder.resolve("began"))) {
      Parallel.sleep(Duration.ofMillis(10));
    }

    assertThat(lock("claim", "A", "work", "retry").stderr()).contains("an earlier attempt");
    assertThat(lock("claim", "A", "other", "token").ok()).isTrue();
    lease("B");
    assertThat(lock("claim", "B", "third", "token").stderr()).contains("an earlier run");

    Files.createFile(folder.resolve("end"));
    assertThat(lost.join().ok()).isTrue();
    assertThat(lock("claim", "B", "third", "token").ok()).isTrue();
  }

  @Test
  void onlyTheRunThatHasTheLeaseMayClaimOrRun() {
    assertThat(lock("claim", "A", "work", "token"))
        .isEqualTo(new Output(NOT_LEASED, "", "token\n"));
    lease("A");
    assertThat(lock("claim", "A", "work", "token").ok()).isTrue();
    assertThat(lock("claim", "B", "work", "other").exitCode()).isEqualTo(NOT_LEASED);

    lease("B");
    assertThat(lock("run", "A", "work", "token", "echo", "ran"))
        .isEqualTo(new Output(NOT_LEASED, "", "token\n"));
  }

  @Test
  void aClaimIsVoidOnceAnotherRunHasChangedTheNode() {
    lease("A");
    lock("claim", "A", "work", "token");
    lease("B");
    lock("claim", "B", "other", "theirs");

    lease("A");
    assertThat(lock("run", "A", "work", "token", "true").exitCode()).isEqualTo(DENIED);
  }

  @Test
  void aRunOfTheEarlierReleaseGoesOnOnlyWhileThereIsNoLeaseAndNoRecord() throws IOException {
    assertThat(lock("claim", "", "work", "token").ok()).isTrue();
    assertThat(lock("run", "", "work", "token", "true").ok()).isTrue();

    lease("A");
    assertThat(lock("run", "", "work", "token", "true").exitCode()).isEqualTo(NOT_LEASED);
    Files.delete(folder.resolve("lease"));
    Files.createFile(folder.resolve("record.json"));
    assertThat(lock("run", "", "work", "token", "true").exitCode()).isEqualTo(NOT_LEASED);
  }

  private void lease(String run) {
    PrivateFiles.write(folder.resolve("lease"), run + " 1\n");
  }

  private Output lock(String verb, String... rest) {
    Command command =
        Command.script(
                NodeLock.class, "node-lock.sh", verb, folder.toString(), folder + "/record.json")
            .with(rest);
    return LocalProgram.run(
        new ProcessBuilder(command.executable()).directory(folder.toFile()),
        Duration.ofSeconds(50));
  }
}
