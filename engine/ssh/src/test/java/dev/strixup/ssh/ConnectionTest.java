package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(90)
class ConnectionTest {
  @TempDir Path folder;
  private TestServer server;

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(folder);
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  @Test
  void aCommandGivesBothStreamsAndItsExitCode() throws IOException {
    try (Connection node = open()) {
      assertThat(node.run(Command.of("sh", "-c", "printf out; echo err >&2; exit 7")))
          .isEqualTo(new Output(7, "out", "err\n"));
      assertThat(node.run(Command.of("no-such-program")).exitCode()).isEqualTo(127);
      assertThat(node.run(Command.of("sleep", "60").withTimeout(Duration.ofSeconds(1))).exitCode())
          .isEqualTo(124);
      assertThat(node.run(Command.of("sh", "-c", "echo $LC_ALL $PWD")).text())
          .isEqualTo("C " + folder);
    }
  }

  @Test
  void argumentsAndInputStayText() throws IOException {
    Random random = new Random(7);
    List<String> pieces =
        List.of(
            "'",
            "\"",
            "$(touch x)",
            "`",
            "\\",
            "\n",
            " ",
            "%s",
            "*",
            "é",
            "日本",
            "😀",
            "-n",
            "\r",
            "\t",
            "\u0001",
            "\u007f");
    try (Connection node = open()) {
      for (int round = 0; round < 40; round++) {
        String text =
            random
                .ints(random.nextInt(12), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
        assertThat(node.run(Command.of("printf", "[%s]", text, "")).stdout())
            .isEqualTo("[" + text + "][]");
        assertThat(node.run(Command.of("cat").withInput(text)).stdout()).isEqualTo(text);
      }
      String large = "é line\n".repeat(100_000);
      assertThat(node.run(Command.of("cat").withInput(large)).stdout()).isEqualTo(large);
      assertThat(node.run(Command.of("true").withInput(large))).isEqualTo(new Output(0, "", ""));
    }
    assertThat(folder.resolve("x")).doesNotExist();
  }

  @Test
  void manyCallersShareOneConnection() throws IOException {
    try (Connection node = open()) {
      List<CompletableFuture<String>> answers =
          IntStream.range(0, 24)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> node.run(Command.of("echo", "n" + i)).text(),
                          task -> new Thread(task).start()))
              .toList();
      IntStream.range(0, 24).forEach(i -> assertThat(answers.get(i).join()).isEqualTo("n" + i));
      assertThat(server.sshd.getActiveSessions()).hasSize(1);
    }
  }

  @Test
  void callersTakeTurnsWhereSshdAllowsOneChannel() throws IOException {
    server.allowOneChannel();
    try (Connection node = open()) {
      List<CompletableFuture<Output>> answers =
          Stream.of(
                  Command.of("sleep", "0.1"),
                  Command.of("sleep", "0.1"),
                  Command.of("true").asRoot(),
                  Command.of("true").asRoot())
              .map(
                  command ->
                      CompletableFuture.supplyAsync(
                          () -> node.run(command), task -> new Thread(task).start()))
              .toList();
      assertThat(answers).allMatch(answer -> answer.join().ok());
    }
  }

  @Test
  void anAgentThatNeverAnswersIsPassedOver() throws IOException {
    try (ServerSocketChannel deaf = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      deaf.bind(UnixDomainSocketAddress.of(folder.resolve("agent")));
      try (Connection node =
          ConnectionFactory.SSH.open(
              server.endpoint("IdentityAgent agent"), (kind, subject) -> Optional.empty())) {
        assertThat(node.run(Command.of("true")).ok()).isTrue();
      }
    }
  }

  @Test
  void gnusTimeoutIsPreferredWhereItHasANameOfItsOwn() throws IOException {
    server.program("gnutimeout", "GNU=yes exec timeout \"$@\"");
    try (Connection node = open()) {
      assertThat(node.run(Command.of("printenv", "GNU")).text()).isEqualTo("yes");
    }
  }

  @Test
  void onlyRootCommandsGoThroughSudo() throws IOException {
    try (Connection node = open()) {
      assertThat(node.run(Command.of("printenv", "PLAYED").asRoot()).text()).isEqualTo("root");
      assertThat(node.run(Command.of("printenv", "PLAYED")).ok()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1, sudo: a password is required, SUDO_PASSWORD",
    "1, sudo-rs: interactive authentication is required, SUDO_PASSWORD",
    "1, ops is not in the sudoers file, NO_SUDO",
    "127, sudo: not found, NO_SUDO"
  })
  void eachTroubleWithSudoIsNamed(int status, String said, Refusal.Kind kind) throws IOException {
    server.sudo("echo '" + said + "' >&2; exit " + status);
    try (Connection node = open()) {
      Refusal refusal =
          catchThrowableOfType(Refusal.class, () -> node.run(Command.of("true").asRoot()));
      assertThat(refusal.kind()).isEqualTo(kind);
      assertThat(refusal.problem().evidence()).isEqualTo(said);
    }
  }

  @Test
  void aSudoPasswordIsReadBySudoAlone() throws IOException {
    server.sudo("if [ $1 = -S ]; then cat >\"$HOME/typed\"; else shift 2; exec \"$@\"; fi");
    Credentials typed =
        (kind, subject) ->
            Optional.of("pa$$ 'word").filter(value -> kind == Credentials.Kind.SUDO_PASSWORD);
    try (Connection node = ConnectionFactory.SSH.open(server.endpoint(), typed)) {
      assertThat(node.run(Command.of("cat").asRoot())).isEqualTo(new Output(0, "", ""));
    }
    assertThat(folder.resolve("typed")).hasContent("pa$$ 'word");
  }

  @Test
  void aConnectionThatDropsMidCommandIsLostForGoodAndReplaced() throws Exception {
    try (Connections connections = new Connections(ConnectionFactory.SSH, Credentials.NONE)) {
      Endpoint endpoint = server.endpoint();
      Connection node = connections.to(endpoint);
      CompletableFuture<Output> running =
          CompletableFuture.supplyAsync(
              () -> node.run(Command.of("sh", "-c", "touch began; sleep 5")));
      while (Files.notExists(folder.resolve("began"))) {
        Thread.sleep(10);
      }
      server.sshd.getActiveSessions().forEach(session -> session.getIoSession().close(true));
      assertThatThrownBy(running::join).hasCauseInstanceOf(ConnectionLost.class);
      assertThatThrownBy(() -> node.run(Command.of("true"))).isInstanceOf(ConnectionLost.class);
      assertThat(connections.to(endpoint).run(Command.of("true")).ok()).isTrue();
    }
  }

  @Test
  void aStreamPassesOnOutputAndExitCode() throws IOException {
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (Connection node = open()) {
      assertThat(node.stream(Command.of("sh", "-c", "echo line; exit 3"), sink)).isEqualTo(3);
    }
    assertThat(sink.toString(UTF_8)).isEqualTo("line\n");
  }

  @Test
  void aLoginIsTakenOverOnlyByTheSameCredentials() throws IOException {
    Endpoint endpoint = server.endpoint();
    try (Connections first = new Connections(ConnectionFactory.SSH, Credentials.NONE);
        Connections same = new Connections(ConnectionFactory.SSH, Credentials.NONE);
        Connections other =
            new Connections(ConnectionFactory.SSH, (kind, subject) -> Optional.of("typed"))) {
      Connection made = first.to(endpoint);
      same.adopt(first);
      same.vet(endpoint);
      assertThat(same.to(endpoint)).isSameAs(made);

      other.adopt(same);
      other.vet(endpoint);
      assertThat(made.alive()).isFalse();
    }
  }

  @Test
  void aLoginThatEndsAfterItsOwnerHasClosedIsNotKept() throws IOException {
    Connections connections = new Connections(ConnectionFactory.SSH, Credentials.NONE);
    Endpoint endpoint = server.endpoint();
    connections.close();

    assertThatThrownBy(() -> connections.to(endpoint)).isInstanceOf(ConnectionLost.class);
  }

  private Connection open() throws IOException {
    return ConnectionFactory.SSH.open(server.endpoint(), Credentials.NONE);
  }
}
