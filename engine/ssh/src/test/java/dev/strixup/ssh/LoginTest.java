package dev.strixup.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.api.ConnectionLost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
class LoginTest {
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
  void aHostThatDoesNotListenIsOutOfReach() throws IOException {
    Endpoint endpoint = server.endpoint();
    server.close();
    assertThatThrownBy(() -> ConnectionFactory.SSH.open(endpoint, Credentials.NONE))
        .isInstanceOf(ConnectionLost.class)
        .hasMessageContaining("Cannot reach ops@127.0.0.1");
  }

  @Test
  void aProxyThatFailsIsQuoted() throws IOException {
    Endpoint endpoint = server.endpoint("ProxyCommand sh -c 'echo no way to %h >&2'");
    assertThatThrownBy(() -> ConnectionFactory.SSH.open(endpoint, Credentials.NONE))
        .isInstanceOf(ConnectionLost.class)
        .hasMessageContaining("no way to 127.0.0.1");
  }

  @Test
  void aKeyThatIsNotAuthorisedIsRefused() throws IOException {
    server.key("other", "");
    assertThat(refusal(server.endpoint("IdentityFile other")).kind())
        .isEqualTo(Refusal.Kind.KEY_REFUSED);
  }

  @Test
  void aLockedKeyOpensWithItsPassphraseOnly() throws IOException {
    server.key("locked", "open sesame");
    Files.copy(
        folder.resolve("locked.pub"),
        folder.resolve("authorized_keys"),
        StandardCopyOption.REPLACE_EXISTING);
    Endpoint endpoint = server.endpoint("IdentityFile locked");
    assertThat(refusal(endpoint).subject()).isEqualTo(folder.resolve("locked").toString());
    Function<String, Credentials> typing =
        text ->
            (kind, subject) ->
                Optional.of(text).filter(value -> kind == Credentials.Kind.PASSPHRASE);
    assertThatThrownBy(() -> ConnectionFactory.SSH.open(endpoint, typing.apply("wrong")))
        .hasMessageContaining("passphrase");
    ConnectionFactory.SSH.open(endpoint, typing.apply("open sesame")).close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"HashKnownHosts yes", "HashKnownHosts no", "HostKeyAlias box"})
  void anUnknownHostKeyIsShownAndLetInOnceTrusted(String setting) throws Exception {
    Files.writeString(folder.resolve("known_hosts"), "# no line end");
    Endpoint endpoint = server.endpoint(setting);
    Refusal refusal = refusal(endpoint);
    assertThat(refusal.kind()).isEqualTo(Refusal.Kind.UNKNOWN_HOST_KEY);
    assertThat(refusal.subject()).isEqualTo(server.hostKey());

    KnownHostsFiles.trust(endpoint, refusal.subject());
    ConnectionFactory.SSH.open(endpoint, Credentials.NONE).close();
    assertThat(Files.readString(folder.resolve("known_hosts")).contains("|1|"))
        .isEqualTo(setting.endsWith("yes"));
    String listed =
        LocalProgram.run("ssh-keygen", "-lf", folder.resolve("known_hosts").toString()).text();
    assertThat(refusal.problem().evidence()).contains(listed.split(" ")[1]);
  }

  @Test
  void aChangedHostKeyIsRefused() throws IOException {
    Files.writeString(
        folder.resolve("known_hosts"),
        "[127.0.0.*]:* " + Files.readString(folder.resolve("id.pub")));
    assertThat(refusal(server.endpoint("StrictHostKeyChecking no")).kind())
        .isEqualTo(Refusal.Kind.CHANGED_HOST_KEY);
  }

  @Test
  void aRevokedHostKeyIsRefused() throws Exception {
    Files.writeString(
        folder.resolve("known_hosts"),
        "@revoked * " + server.hostKey() + "\n",
        StandardOpenOption.APPEND);
    assertThat(refusal(server.endpoint()).kind()).isEqualTo(Refusal.Kind.CHANGED_HOST_KEY);
  }

  private static Refusal refusal(Endpoint endpoint) {
    return catchThrowableOfType(
        Refusal.class, () -> ConnectionFactory.SSH.open(endpoint, Credentials.NONE));
  }
}
