package dev.strixup.ssh;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.sshd.client.future.DefaultOpenFuture;
import org.apache.sshd.client.future.OpenFuture;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.auth.AsyncAuthException;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.channel.ChannelSessionFactory;
import org.apache.sshd.server.config.keys.AuthorizedKeysAuthenticator;
import org.apache.sshd.server.keyprovider.SimpleGeneratorHostKeyProvider;
import org.apache.sshd.server.shell.ProcessShellFactory;

/** A real SSH server on loopback, whose logins start in a temporary folder, with a fake sudo. */
final class TestServer implements AutoCloseable {
  final Path folder;
  final SshServer sshd = SshServer.setUpDefaultServer();
  private final SimpleGeneratorHostKeyProvider hostKeys = new SimpleGeneratorHostKeyProvider();

  TestServer(Path folder) throws Exception {
    this.folder = folder;
    Files.createDirectory(folder.resolve("bin"));
    sudo("shift 2; PLAYED=root exec \"$@\"");
    Files.writeString(folder.resolve("profile"), "");
    key("id", "");
    Files.copy(folder.resolve("id.pub"), folder.resolve("authorized_keys"));
    sshd.setHost("127.0.0.1");
    sshd.setKeyPairProvider(hostKeys);
    sshd.setPublickeyAuthenticator(
        new AuthorizedKeysAuthenticator(folder.resolve("authorized_keys")));
    sshd.setCommandFactory(
        (channel, line) ->
            new ProcessShellFactory(
                line,
                "env",
                "HOME=" + folder,
                "PATH=" + folder.resolve("bin") + ":" + System.getenv("PATH"),
                "LC_ALL=C.UTF-8",
                "bash",
                "--norc",
                "-c",
                ". \"$HOME/profile\"\n" + line) {
              @Override
              protected List<String> resolveEffectiveCommand(
                  ChannelSession session, String raw, List<String> words) {
                return words;
              }
            }.createShell(channel));
    sshd.start();
    Files.writeString(
        folder.resolve("known_hosts"), "[127.0.0.1]:" + sshd.getPort() + " " + hostKey() + "\n");
  }

  String hostKey() throws Exception {
    return PublicKeyEntry.toString(hostKeys.loadKeys(null).iterator().next().getPublic());
  }

  void key(String name, String passphrase) {
    assertThat(
            LocalProgram.run(
                    "ssh-keygen",
                    "-q",
                    "-t",
                    "ecdsa",
                    "-N",
                    passphrase,
                    "-f",
                    folder.resolve(name).toString())
                .ok())
        .isTrue();
  }

  /** As OpenSSH does with {@code MaxSessions 1}. */
  void allowOneChannel() {
    Semaphore one = new Semaphore(1);
    sshd.setChannelFactories(
        List.of(
            new ChannelSessionFactory() {
              @Override
              public ChannelSession createChannel(org.apache.sshd.common.session.Session session) {
                return new ChannelSession() {
                  @Override
                  protected OpenFuture doInit(Buffer buffer) {
                    if (one.tryAcquire()) {
                      addCloseFutureListener(closed -> one.release());
                      return super.doInit(buffer);
                    }
                    OpenFuture refused = new DefaultOpenFuture(this, this);
                    refused.setException(new IOException("open failed"));
                    return refused;
                  }
                };
              }
            }));
  }

  /** As OpenSSH does when PAM refuses the account: it passes on PAM's message as a banner. */
  void hangUpOnTheKey(String words) {
    sshd.setPublickeyAuthenticator(
        (user, key, session) -> {
          Buffer banner = session.createBuffer(SshConstants.SSH_MSG_USERAUTH_BANNER);
          banner.putString(words);
          banner.putString("");
          try {
            session.writePacket(banner).addListener(sent -> session.close(true));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          throw new AsyncAuthException();
        });
  }

  void sudo(String script) throws IOException {
    program("sudo", script);
  }

  void program(String name, String script) throws IOException {
    Path file = folder.resolve("bin").resolve(name);
    Files.writeString(file, "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  /** The server as {@code ssh -G} resolves it; the first value of a setting wins. */
  Endpoint endpoint(String... settings) throws IOException {
    String identity =
        Arrays.stream(settings).anyMatch(line -> line.startsWith("IdentityFile"))
            ? ""
            : "IdentityFile id\n";
    Path config = folder.resolve("config");
    Files.writeString(
        config,
        String.join("\n", settings)
            + "\n"
            + identity
            + "HostName 127.0.0.1\nPort %d\nUser ops\nUserKnownHostsFile known_hosts\nGlobalKnownHostsFile /dev/null\n"
                .formatted(sshd.getPort()));
    return new SshConfig(Optional.of(config), folder, System.getenv())
        .resolve(new Destination("", "node", 0));
  }

  @Override
  public void close() throws IOException {
    sshd.stop(true);
  }
}
