package dev.strixup.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SshConfigTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "halo, '', halo, 0",
    "ops@halo:2222, ops, halo, 2222",
    "ssh://ops@halo, ops, halo, 0",
    "fd00::1, '', fd00::1, 0",
    "ops@[::1]:22, ops, ::1, 22",
    "me@corp@halo, me@corp, halo, 0"
  })
  void aDestinationIsTakenApart(String text, String user, String host, int port) {
    Destination destination = new Destination(user, host, port);
    assertThat(Destination.parse(text)).contains(destination);
    assertThat(Destination.parse(destination.toString())).contains(destination);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-oProxyCommand=x",
        "ssh halo",
        "a,b",
        "halo:0",
        "halo:70000",
        "$(id)",
        "a\nb",
        "https://halo/",
        "-l@halo",
        "a%h"
      })
  void whatIsNoDestinationIsRefused(String text) {
    assertThat(Destination.parse(text)).isEmpty();
  }

  @Test
  void includeMatchAndTokensResolveAsInOpenSsh() throws IOException {
    Files.writeString(
        folder.resolve("more"), "Host a\n  HostName %h.invalid\n  IdentityFile keys/%r-%p\n");
    String config =
        "Include " + folder.resolve("more") + "\nMatch host b\n  Port 99\nHost *\n  User ops\n";
    Endpoint a = resolve(config, "a");
    assertThat(a).hasToString("ops@a.invalid:22");
    assertThat(a.identityFiles()).containsExactly(folder.resolve("keys/ops-22").toString());
    assertThat(resolve(config, "b")).hasToString("ops@b:99");
    assertThat(resolve(config, "root@b:7")).hasToString("root@b:7");
  }

  @Test
  void jumpsAreLeftToOpenSsh() throws IOException {
    assertThat(resolve("ProxyJump one,me@two:2200\n", "a").proxyCommand())
        .containsSubsequence("ssh", "-F", "-J", "one", "-W", "[a]:22", "User=me", "2200", "two");
  }

  @Test
  void aKnownHostsPathMayHoldASpace() throws IOException {
    assertThat(resolve("UserKnownHostsFile \"/a b/known\" /c\n", "a").knownHostsFiles())
        .startsWith("/a b/known", "/c");
  }

  @Test
  void aBrokenConfigurationIsQuoted() {
    assertThatThrownBy(() -> resolve("Prot 22\n", "a"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("line 1");
  }

  private Endpoint resolve(String config, String destination) throws IOException {
    Path file = Files.writeString(folder.resolve("config"), config);
    return new SshConfig(Optional.of(file), folder, System.getenv())
        .resolve(Destination.parse(destination).orElseThrow());
  }
}
