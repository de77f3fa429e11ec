package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.jcraft.jsch.JSchException;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A long-lived bash on a node that runs one command after another; {@code serve.sh} is its other
 * end. Arguments are sent as length-prefixed bytes, so nothing is ever quoted, and the user's login
 * shell sees only one fixed line.
 */
final class RemoteShell implements AutoCloseable {
  private static final String SCRIPT = Command.resource(RemoteShell.class, "serve.sh");
  private static final String ELEVATE = Command.resource(RemoteShell.class, "elevate.sh");
  private static final String TIDY = Command.resource(RemoteShell.class, "tidy.sh");
  private static final int TIMED_OUT = 124;
  private static final int NOT_FOUND = 127;
  private static final Duration BETWEEN_STREAMS = Duration.ofSeconds(20);
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final Endpoint endpoint;
  private final String marker = "strixup-" + UUID.randomUUID();
  private final LoginShell shell;
  private String bootId = "";

  private RemoteShell(Endpoint endpoint, LoginShell shell) {
    this.endpoint = endpoint;
    this.shell = shell;
  }

  /** Opens a shell. {@code patience} is how long the user's start-up files may take. */
  static RemoteShell open(Login login, boolean root, Credentials credentials, Duration patience) {
    Endpoint endpoint = login.endpoint();
    boolean sudo = root && !endpoint.user().equals("root");
    Optional<String> password =
        credentials.find(Credentials.Kind.SUDO_PASSWORD, endpoint.toString()).filter(p -> sudo);
    try {
      RemoteShell remote = new RemoteShell(endpoint, LoginShell.open(login, patience));
      remote.start(sudo, password);
      return remote;
    } catch (JSchException | IOException e) {
      throw lost(endpoint, e);
    }
  }

  private void start(boolean sudo, Optional<String> password) {
    String elevation = ELEVATE + password.map(p -> "elevate password\n" + p).orElse("elevate");
    try {
      shell.stdin.write((TIDY + (sudo ? elevation + "\n" : "")).getBytes(UTF_8));
      shell.stdin.write((SCRIPT + "serve " + marker + "; exit\n").getBytes(UTF_8));
      shell.stdin.flush();
    } catch (IOException endedAtOnce) {
      // The exit status, below, distinguishes a refusal from a lost connection.
    }
    // Whatever the login printed comes before the first marker, and is dropped.
    Optional<Inbox.Reply> greeting = shell.stdout.next(marker, SshConnection.PATIENCE);
    if (greeting.isPresent() && shell.stderr.next(marker, BETWEEN_STREAMS).isPresent()) {
      bootId = greeting.get().trailer().strip();
      return;
    }
    int status = shell.exitStatus();
    boolean errorsGoElsewhere = greeting.isPresent() && usable();
    close();
    if (status == 0 || errorsGoElsewhere) {
      throw shell.unusable("A start-up file redirects standard input or standard error.");
    }
    if (status < 0) {
      throw shell.endedEarly();
    }
    if (sudo) {
      throw noSudo(status, password.isPresent());
    }
    throw status == NOT_FOUND ? noShell() : shell.unusable("It ended with status " + status + ".");
  }

  private Refusal noShell() {
    return new Refusal(
        Refusal.Kind.NO_SHELL,
        new Problem(
            endpoint + " accepts the login, but does not start bash",
            (shell.stdout.rest() + shell.stderr.rest()).strip(),
            "Install bash, and give the user a login shell that runs commands."));
  }

  private Refusal noSudo(int status, boolean withPassword) {
    String said = shell.stderr.rest().strip();
    String user = endpoint.user();
    if (said.matches("(?is).*(password is required|incorrect password|authentication).*")) {
      return new Refusal(
          Refusal.Kind.SUDO_PASSWORD,
          new Problem(
              withPassword
                  ? "sudo on " + endpoint + " did not accept the password"
                  : "sudo on " + endpoint + " asks for a password",
              said,
              "Run strixup on a terminal to enter it, or add \"%s ALL=(ALL) NOPASSWD: ALL\""
                      .formatted(user)
                  + " to a file in /etc/sudoers.d."));
    }
    return new Refusal(
        Refusal.Kind.NO_SUDO,
        new Problem(
            status == NOT_FOUND
                ? "sudo is not installed on " + endpoint
                : endpoint + " may not use sudo",
            said,
            "As root on the node, install sudo and add %s to the group wheel (Fedora) or sudo"
                    .formatted(user)
                + " (Debian, Ubuntu)."));
  }

  boolean usable() {
    return shell.channel.isConnected();
  }

  String bootId() {
    return bootId;
  }

  Output run(Command command) {
    Duration limit = command.timeout().plus(GRACE);
    // Sending blocks for as long as the other end does not read.
    Future<?> watchdog = Background.after(limit, this::close);
    try {
      send(command, "reply");
    } finally {
      watchdog.cancel(false);
    }
    Optional<Inbox.Reply> answer = shell.stdout.next(marker, limit);
    if (answer.isEmpty() && shell.channel.isConnected() && !shell.stdout.ended()) {
      // The connection is healthy, or it would have been closed, so the command is stuck in the
      // kernel.
      close();
      return new Output(
          TIMED_OUT,
          shell.stdout.rest(),
          shell.stderr.rest() + "\nThe command could not be killed.");
    }
    Inbox.Reply out = answer.orElseThrow(this::lost);
    Inbox.Reply err = shell.stderr.next(marker, GRACE).orElseThrow(this::lost);
    return new Output(Integer.parseInt(out.trailer().strip()), out.text(), err.text());
  }

  /** Dedicates the shell to one command, and passes on its output as it arrives. */
  int stream(Command command, OutputStream sink, Login login) {
    shell.channel.setOutputStream(sink, true);
    shell.channel.setErrStream(sink, true);
    send(command, "stream");
    while (!shell.channel.isClosed()
        && login.connected()
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(50_000_000);
    }
    if (shell.channel.getExitStatus() < 0) {
      throw lost();
    }
    return shell.channel.getExitStatus();
  }

  /**
   * Replaces the shell with a command that reads from the returned stream and writes to the sink.
   */
  OutputStream attach(Command command, OutputStream sink) {
    shell.channel.setOutputStream(sink);
    send(command, "attach");
    return shell.stdin;
  }

  /**
   * Returns the status and error output of an attached command. Throws if the connection was lost.
   */
  Output ending() {
    int status = shell.exitStatus();
    if (status < 0) {
      throw lost();
    }
    return new Output(status, "", shell.stderr.rest());
  }

  private void send(Command command, String manner) {
    List<byte[]> fields =
        Stream.concat(Stream.of(command.input()), command.executable().stream())
            .map(field -> field.getBytes(UTF_8))
            .toList();
    String lengths = fields.stream().map(field -> " " + field.length).collect(joining());
    long seconds = Math.max(1, command.timeout().toSeconds());
    try {
      shell.stdin.write((manner + " " + seconds + lengths + "\n").getBytes(UTF_8));
      for (byte[] field : fields) {
        shell.stdin.write(field);
      }
      shell.stdin.flush();
    } catch (IOException e) {
      throw lost(endpoint, e);
    }
  }

  private ConnectionLost lost() {
    return new ConnectionLost("The connection to " + endpoint + " was lost");
  }

  private static ConnectionLost lost(Endpoint endpoint, Exception cause) {
    return new ConnectionLost("The connection to " + endpoint + " was lost", cause);
  }

  @Override
  public void close() {
    shell.close();
  }
}
