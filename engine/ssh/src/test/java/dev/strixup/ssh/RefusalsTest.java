package dev.strixup.ssh;

import static dev.strixup.ssh.Refusal.Kind.KEY_REFUSED;
import static dev.strixup.ssh.Refusal.Kind.TURNED_AWAY;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.api.Problem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(90)
class RefusalsTest {
  private final RefusalClock clock = new RefusalClock(Duration.ofSeconds(15));

  @Test
  void callersSideBySideShareOneFailedLogin(@TempDir Path folder) throws Exception {
    try (TestServer server = new TestServer(folder);
        Connections connections =
            new Connections(ConnectionFactory.SSH, Credentials.NONE, Duration.ofHours(1))) {
      AtomicInteger logins = new AtomicInteger();
      server.sshd.setPublickeyAuthenticator((user, key, session) -> logins.incrementAndGet() < 0);
      Endpoint endpoint = server.endpoint();

      assertThat(
              IntStream.range(0, 6)
                  .parallel()
                  .mapToObj(
                      i -> catchThrowableOfType(Refusal.class, () -> connections.to(endpoint))))
          .extracting(Refusal::kind)
          .containsOnly(KEY_REFUSED);
      assertThat(logins).hasValue(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Your account has expired; please contact your system administrator., has expired",
    "The account is locked due to 3 failed logins., is locked",
    "Back at noon, is not allowed to log in now",
    "System is going down., it is shutting down"
  })
  void aHostThatHangsUpOnTheKeyHasNotRefusedTheKey(
      String said, String problem, @TempDir Path folder) throws Exception {
    try (TestServer server = new TestServer(folder)) {
      server.hangUpOnTheKey(said);
      Endpoint endpoint = server.endpoint();

      assertThatThrownBy(() -> ConnectionFactory.SSH.open(endpoint, Credentials.NONE))
          .hasMessageEndingWith(problem);
    }
  }

  @Test
  void aPenaltyIsNotTakenForAMachineThatIsOff(@TempDir Path folder) throws Exception {
    try (TestServer server = new TestServer(folder);
        ServerSocket sshd = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Endpoint endpoint = server.endpoint("Port " + sshd.getLocalPort());
      CompletableFuture<Refusal> refusal =
          CompletableFuture.supplyAsync(
              () ->
                  catchThrowableOfType(
                      Refusal.class, () -> ConnectionFactory.SSH.open(endpoint, Credentials.NONE)),
              Background::now);
      turnAway(sshd);

      assertThat(refusal.join().kind()).isEqualTo(TURNED_AWAY);
    }
  }

  @Test
  void aPenaltyNeitherStopsTheClockNorHidesTheCause() {
    assertThat(refused(KEY_REFUSED, 0)).isEmpty();
    assertThat(refused(TURNED_AWAY, 6)).isEmpty();
    assertThat(refused(TURNED_AWAY, 18)).contains(KEY_REFUSED);
  }

  @Test
  void aNodeThatWasOffInBetweenGetsItsGraceAgain() {
    refused(KEY_REFUSED, 0);
    clock.reset();

    assertThat(refused(KEY_REFUSED, 600)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"SHELL_SILENT", "STARTING", "TURNED_AWAY"})
  void whatMayPassIsGivenMinutes(Refusal.Kind kind) {
    refused(kind, 0);

    assertThat(refused(kind, 600)).isEmpty();
    assertThat(refused(kind, 700)).contains(kind);
    assertThat(refused(KEY_REFUSED, 706)).isEmpty();
  }

  private Optional<Refusal.Kind> refused(Refusal.Kind kind, int second) {
    return clock
        .refused(new Refusal(kind, new Problem("", "", "")), Instant.ofEpochSecond(second))
        .map(Refusal::kind);
  }

  private static void turnAway(ServerSocket sshd) throws IOException {
    try (Socket client = sshd.accept()) {
      client.getOutputStream().write("Not allowed at this time\r\n".getBytes(US_ASCII));
    }
  }
}
