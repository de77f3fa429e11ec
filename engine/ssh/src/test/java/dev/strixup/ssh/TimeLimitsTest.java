package dev.strixup.ssh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TimeLimitsTest {
  private final CompletableFuture<Boolean> thaw = new CompletableFuture<>();

  @AfterEach
  void thaw() {
    thaw.complete(true);
  }

  @Test
  void tasksThatBlockHoldBackNoOtherTask() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(8);
    for (int task = 0; task < 8; task++) {
      var unused =
          Background.after(
              Duration.ZERO,
              () -> {
                started.countDown();
                thaw.join();
              });
    }
    started.await();

    assertThat(thaw).isNotDone();
  }

  @Test
  void endingIdleConnectionsDoesNotWaitForALoginThatHangs(@TempDir Path folder) throws Exception {
    try (TestServer server = new TestServer(folder);
        Connections connections = new Connections(ConnectionFactory.SSH, Credentials.NONE)) {
      Endpoint endpoint = server.endpoint();
      connections.to(endpoint).close();
      CountDownLatch hanging = new CountDownLatch(1);
      server.sshd.setPublickeyAuthenticator(
          (user, key, session) -> {
            hanging.countDown();
            return thaw.join();
          });
      CompletableFuture<Connection> login =
          CompletableFuture.supplyAsync(() -> connections.to(endpoint), Background::now);
      hanging.await();

      connections.endIdle(Duration.ZERO);

      assertThat(login).isNotDone();
      thaw();
      assertThat(login.join().run(Command.of("true")).ok()).isTrue();
      connections.endIdle(Duration.ZERO);
      assertThat(login.join().alive()).isFalse();
    }
  }
}
