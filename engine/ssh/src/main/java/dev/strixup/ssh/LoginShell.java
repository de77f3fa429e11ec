package dev.strixup.ssh;

import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.JSchException;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * A channel through the user's login shell to bash. The start-up files run first and may take the
 * channel over, so nothing is sent until the login shell has printed the hello line.
 */
final class LoginShell implements AutoCloseable {
  private static final String HELLO = "strixup-hello";

  /** The exit status when an sshd without PAM refuses a login because of /etc/nologin. */
  private static final int NO_LOGIN = 254;

  /** Paths are absolute, since a start-up file may have changed PATH or defined these names. */
  private static final String LINE =
      "/bin/echo "
          + HELLO
          + "; /usr/bin/env -u BASH_ENV -u BASHOPTS -u SHELLOPTS /bin/bash --noprofile --norc -s";

  final ChannelExec channel;
  final Inbox stdout = new Inbox();
  final Inbox stderr = new Inbox();
  final OutputStream stdin;
  private final Login login;

  private LoginShell(Login login) throws JSchException, IOException {
    this.login = login;
    channel = login.exec(LINE);
    channel.setOutputStream(stdout);
    channel.setErrStream(stderr);
    stdin = channel.getOutputStream();
    // With a timeout, JSch would spend a round trip on a confirmation. The hello line already
    // confirms the channel.
    channel.connect();
  }

  static LoginShell open(Login login, Duration patience) throws JSchException, IOException {
    LoginShell shell = new LoginShell(login);
    try {
      if (!shell.saysHello(patience.dividedBy(4))) {
        shell.examine(patience);
      }
      return shell;
    } catch (RuntimeException e) {
      shell.hangUp();
      throw e;
    }
  }

  /**
   * Finds out why the shell is silent. A timeout cannot distinguish a slow node from a start-up
   * file that waits for input, as another shell or {@code read} does. So this starts a second shell
   * with its input closed, in which such a wait ends immediately.
   */
  private void examine(Duration patience) {
    Optional<LoginShell> twin = twinWithoutInput();
    Duration step = patience.dividedBy(40);
    int stepsBehind = 0;
    try {
      for (int steps = 10; !saysHello(step); steps++) {
        if (stepsBehind > 0 || (twin.isPresent() && twin.get().saysHello(Duration.ZERO))) {
          stepsBehind++;
        }
        if (stepsBehind > 20) {
          throw unusable(
              "A start-up file waits for input: the shell answers only with input closed.");
        }
        if (steps >= 40 && stepsBehind == 0) {
          throw refusal(
              Refusal.Kind.SHELL_SILENT,
              "It was silent for %d s: a start-up file hangs, or the node is overloaded."
                  .formatted(patience.toSeconds()));
        }
      }
    } finally {
      twin.ifPresent(LoginShell::hangUp);
    }
  }

  private Optional<LoginShell> twinWithoutInput() {
    try {
      LoginShell twin = new LoginShell(login);
      twin.stdin.close();
      return Optional.of(twin);
    } catch (JSchException | IOException noSecondChannel) {
      return Optional.empty();
    }
  }

  /** Whether the hello line arrives in time. Throws if it can no longer arrive. */
  private boolean saysHello(Duration within) {
    if (stdout.next(HELLO, within).isPresent()) {
      return true;
    }
    if (!stdout.ended() && login.connected()) {
      return false;
    }
    // The hello line and the end of the stream may both have arrived since the wait.
    if (stdout.next(HELLO, Duration.ZERO).isPresent()) {
      return true;
    }
    int status = exitStatus();
    if (status < 0) {
      throw endedEarly();
    }
    if (status == NO_LOGIN) {
      throw AccountFault.barred(printed(), login.endpoint());
    }
    throw AccountFault.namedIn(printed(), login.endpoint())
        .orElseGet(
            () ->
                unusable("It ended with status " + status + " and did not run strixup's command."));
  }

  private String printed() {
    return new Output(0, stdout.rest(), stderr.rest()).tail();
  }

  /** The status follows the end of output; it stays -1 if the connection was lost. */
  int exitStatus() {
    for (int tries = 0; tries < 100 && !channel.isClosed() && login.connected(); tries++) {
      LockSupport.parkNanos(20_000_000);
    }
    return channel.getExitStatus();
  }

  ConnectionLost endedEarly() {
    return new ConnectionLost(
        "The connection to " + login.endpoint() + " ended as the shell started");
  }

  Refusal unusable(String seen) {
    return refusal(Refusal.Kind.NO_SHELL, seen);
  }

  private Refusal refusal(Refusal.Kind kind, String seen) {
    return new Refusal(
        kind,
        new Problem(
            "The login to " + login.endpoint() + " worked, but its shell does not answer",
            (seen + "\n" + printed()).strip(),
            """
            Look in the user's start-up files on the node (~/.bashrc, ~/.zshenv, config.fish) for a \
            line that starts another shell, reads input, waits or exits. Limit it to \
            interactive shells:
            [[ $- == *i* ]] && exec fish
            Also check that the account has a real shell, not /bin/false.
            The shell works when "ssh NODE echo hello" prints hello immediately."""));
  }

  /** Without a terminal, closing the channel would leave a start-up file's program running. */
  private void hangUp() {
    try {
      channel.sendSignal("HUP");
    } catch (Exception alreadyGone) {
      // The channel is gone, so the program has either ended or cannot be reached.
    }
    close();
  }

  @Override
  public void close() {
    channel.disconnect();
  }
}
