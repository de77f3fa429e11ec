package dev.strixup.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
class StartUpFilesTest {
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

  @ParameterizedTest
  @CsvSource({
    "exit, ended with status 0",
    "'echo not a terminal >&2; exit 1', not a terminal",
    "exec sh, did not run strixup's command",
    "read -r answer, waits for input"
  })
  void oneThatTakesOverIsNamedWithWhatItDid(String line, String seen) throws IOException {
    Refusal refusal = refusal(line, Duration.ofSeconds(4));

    assertThat(refusal.kind()).isEqualTo(Refusal.Kind.NO_SHELL);
    assertThat(refusal.problem().problem()).endsWith("worked, but its shell does not answer");
    assertThat(refusal.problem().evidence()).contains(seen);
    assertThat(refusal.problem().remedy()).contains("~/.bashrc");
  }

  @ParameterizedTest
  @CsvSource({
    "'echo WARNING: Your password has expired. >&2; exit 1', has expired, set a new password",
    "'echo This account is currently not available.; exit 1', has nologin, usermod --shell",
    "'echo Back at noon >&2; exit 254', is not allowed to log in, /etc/nologin"
  })
  void anAccountThatRunsNoCommandIsNotTakenForOne(String line, String problem, String remedy)
      throws IOException {
    Refusal refusal = refusal(line, Duration.ofSeconds(4));

    assertThat(refusal.kind()).isEqualTo(Refusal.Kind.ACCOUNT);
    assertThat(refusal.problem().problem()).contains(problem);
    assertThat(refusal.problem().remedy()).contains(remedy).doesNotContain("bashrc");
  }

  @Test
  void oneThatHangsMayBeSlownessAndIsSentNothing() throws IOException {
    Refusal refusal = refusal("cat >>\"$HOME/heard\"; exec sleep 30", Duration.ofMillis(200));

    assertThat(refusal.kind()).isEqualTo(Refusal.Kind.SHELL_SILENT);
    assertThat(folder.resolve("heard")).isEmptyFile();
  }

  @Test
  void oneThatIsMerelySlowIsWaitedFor() throws IOException {
    // The first shell continues only after the second shell has started.
    Files.writeString(
        folder.resolve("profile"),
        "echo >>\"$HOME/shells\"; until [ $(wc -l <\"$HOME/shells\") -gt 1 ]; do sleep 0.05; done");
    try (Connection node =
        ConnectionFactory.SSH.open(server.endpoint(), Credentials.NONE, Duration.ofSeconds(4))) {
      assertThat(node.run(Command.of("echo", "a")).text()).isEqualTo("a");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "printf Welcome; echo 'You have mail' >&2",
        "cd /; export CDPATH=/ PATH=/nowhere POSIXLY_CORRECT=1 TMOUT=1",
        "set -euvxC; export SHELLOPTS; shopt -s failglob; export BASHOPTS",
        "echo 'echo noise; exit' >\"$HOME/env\"; export BASH_ENV=$HOME/env",
        "for f in bash cd echo ls read timeout; do eval \"$f() { exit 9; }\"; export -f $f; done",
        "shopt -s expand_aliases; alias bash=false echo=false env=false"
      })
  void whatOnePrintsOrSetsChangesNoCommand(String line) throws IOException {
    Files.writeString(folder.resolve("profile"), line);
    try (Connection node = ConnectionFactory.SSH.open(server.endpoint(), Credentials.NONE)) {
      assertThat(node.run(Command.of("bash", "-c", "false; : *.none $none; ls -d bin; cd bin")))
          .isEqualTo(new Output(0, "bin\n", ""));
    }
  }

  private Refusal refusal(String line, Duration patience) throws IOException {
    Files.writeString(folder.resolve("profile"), line);
    Endpoint endpoint = server.endpoint();
    return catchThrowableOfType(
        Refusal.class, () -> ConnectionFactory.SSH.open(endpoint, Credentials.NONE, patience));
  }
}
