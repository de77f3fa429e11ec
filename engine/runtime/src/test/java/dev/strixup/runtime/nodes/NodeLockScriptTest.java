package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.Parallel;
import dev.strixup.ssh.LocalProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The node's side of the guard, in a temporary folder. */
@EnabledOnOs(OS.LINUX)
@Timeout(60)
class NodeLockScriptTest {
  private static final int DENIED = 199;

  @TempDir Path folder;

  @Test
  void onlyTheLatestClaimMayRunCommands() {
    guard("claim", "A", "work", "first");
    assertThat(guard("run", "A", "work", "first", "sh", "-c", "echo ran; exit 3"))
        .isEqualTo(new Output(3, "ran\n", ""));
    guard("claim", "A", "work", "second");
    assertThat(guard("run", "A", "work", "first", "echo", "ran"))
        .isEqualTo(new Output(DENIED, "", "first\n"));
  }

  @Test
  void aCommandThatStillRunsHoldsOffItsRetryAndOtherControllersButNoOtherWork() throws IOException {
    guard("claim", "A", "work", "first");
    CompletableFuture<Output> lost =
        Parallel.start(
            () ->
                guard(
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
    assertThat(guard("claim", "A", "work", "retry").stderr()).contains("still running");
    assertThat(guard("claim", "A", "other", "token").ok()).isTrue();
    lapse();
    assertThat(guard("claim", "B", "third", "token").stderr()).contains("Another controller, A,");

    Files.createFile(folder.resolve("end"));
    assertThat(lost.join().ok()).isTrue();
    assertThat(guard("claim", "A", "work", "retry").ok()).isTrue();
  }

  @Test
  void anotherControllerGetsTheNodeOnlyWhenTheLeaseHasLapsedAndThenAlone() throws IOException {
    guard("claim", "A", "work", "token");
    lapse();
    guard("renew", "A", "work", "token");
    assertThat(guard("claim", "B", "other", "token").exitCode()).isEqualTo(DENIED);
    lapse();
    assertThat(guard("claim", "B", "other", "token").ok()).isTrue();
    assertThat(guard("run", "A", "work", "token", "true").exitCode()).isEqualTo(DENIED);
  }

  private void lapse() throws IOException {
    Files.setLastModifiedTime(folder.resolve("owner"), FileTime.fromMillis(0));
  }

  private Output guard(String verb, String... rest) {
    Command command =
        Command.script(NodeLock.class, "guard.sh", verb, folder.toString()).with(rest);
    return LocalProgram.run(
        new ProcessBuilder(command.executable()).directory(folder.toFile()),
        Duration.ofSeconds(50));
  }
}
