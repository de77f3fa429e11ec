package dev.strixup.ssh;

import com.jcraft.jsch.JSchException;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection over SSH, with a pool of shells for the user and another for root. */
final class SshConnection implements Connection {
  /** How long the user's start-up files may take, unless the caller will retry. */
  static final Duration PATIENCE = Duration.ofSeconds(72);

  /** The limit for each of the two pools, the user's and root's. sshd allows ten channels. */
  private static final int MOST_SHELLS = 4;

  private static final Duration NUDGE_AFTER = Duration.ofSeconds(2);
  private static final Duration FROZEN_AFTER = Duration.ofSeconds(15);
  private static final Pattern BOOT_ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final Endpoint endpoint;
  private final AskedCredentials credentials;
  private final Login login;
  private final Pool userShells = new Pool(false);
  private final Pool rootShells = new Pool(true);
  private final AtomicInteger users = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile long lastUsed = System.nanoTime();
  private volatile String bootId = "";
  private @Nullable Relay relay;

  private SshConnection(Endpoint endpoint, Credentials credentials) {
    this.endpoint = endpoint;
    this.credentials = new AskedCredentials(credentials);
    login = Login.open(endpoint, this.credentials);
  }

  static Connection open(Endpoint endpoint, Credentials credentials, Duration patience) {
    long start = System.nanoTime();
    SshConnection connection = new SshConnection(endpoint, credentials);
    // A node that is slow to log in will be slow to start a shell.
    Duration allowed = patience.plusNanos(3 * (System.nanoTime() - start));
    try {
      connection.watch();
      RemoteShell first = connection.firstShell(allowed);
      connection.userShells.free.push(first);
      connection.bootId = first.bootId();
      if (!BOOT_ID.matcher(connection.bootId).matches()) {
        throw new Refusal(
            Refusal.Kind.NO_SHELL,
            new Problem(
                endpoint + " has no well-formed boot id",
                "/proc/sys/kernel/random/boot_id: " + connection.bootId,
                "A node must run Linux."));
      }
      return connection;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /**
   * Opens the first shell. sshd is silent while PAM opens the session, which takes 25 s if logind
   * does not answer. JSch waits only 20 s for a channel, so this retries until {@link #watch} gives
   * up.
   */
  private RemoteShell firstShell(Duration patience) {
    while (true) {
      try {
        return RemoteShell.open(login, false, credentials, patience);
      } catch (ConnectionLost e) {
        if (!alive() || login.silence().compareTo(FROZEN_AFTER) < 0) {
          throw e;
        }
      }
    }
  }

  @Override
  public String bootId() {
    return bootId;
  }

  @Override
  public Output run(Command command) {
    return (command.root() ? rootShells : userShells).with(shell -> shell.run(command));
  }

  /** Also starts the shells that steps will use concurrently. */
  @Override
  public void becomeRoot() {
    Background.now(userShells::addSpare);
    Background.now(userShells::addSpare);
    rootShells.with(RemoteShell::bootId);
    // Start this one only after sudo has worked, because each attempt with a wrong password counts
    // towards a lockout.
    Background.now(rootShells::addSpare);
  }

  @Override
  public int stream(Command command, OutputStream sink) {
    users.incrementAndGet();
    try (RemoteShell shell = RemoteShell.open(login, command.root(), credentials, PATIENCE)) {
      return shell.stream(command, sink, login);
    } finally {
      users.decrementAndGet();
    }
  }

  @Override
  public Forward forward(String host, int port) {
    return relay().open(host, port);
  }

  private synchronized Relay relay() {
    if (relay == null || relay.ended()) {
      relay = Relay.start(userShells.take(), endpoint);
    }
    return relay;
  }

  @Override
  public boolean alive() {
    return !closed.get() && login.connected();
  }

  @Override
  public boolean serves(Credentials other) {
    try {
      return alive() && credentials.sameFrom(other) && run(Command.of("true")).ok();
    } catch (ConnectionLost | Refusal e) {
      return false;
    }
  }

  @Override
  public Duration idle() {
    return Duration.ofNanos(users.get() > 0 ? 0 : System.nanoTime() - lastUsed);
  }

  @Override
  public void touch() {
    lastUsed = System.nanoTime();
  }

  /** JSch's own keepalives need a socket, and do not fire behind a proxy. */
  @SuppressWarnings("FutureReturnValueIgnored") // The chain ends by itself, with the connection.
  private void watch() {
    if (!alive() || login.silence().compareTo(bootId.isEmpty() ? PATIENCE : FROZEN_AFTER) > 0) {
      login.cut();
      return;
    }
    if (login.silence().compareTo(NUDGE_AFTER) > 0) {
      Background.now(login::nudge);
    }
    Background.after(NUDGE_AFTER, this::watch);
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      login.close();
    }
  }

  /** Shells of one privilege, started as they are needed. */
  private final class Pool {
    private final boolean root;
    private final Semaphore places = new Semaphore(MOST_SHELLS, true);
    private final Deque<RemoteShell> free = new ConcurrentLinkedDeque<>();

    Pool(boolean root) {
      this.root = root;
    }

    void addSpare() {
      if (free.size() < MOST_SHELLS - 1 && places.tryAcquire()) {
        try {
          free.push(RemoteShell.open(login, root, credentials, PATIENCE));
        } catch (ConnectionLost | Refusal e) {
          // The caller that needs a shell gets the same error, and reports it.
        } finally {
          places.release();
        }
      }
    }

    /** Takes a shell. If sshd allows only a few channels, callers take turns with them. */
    private RemoteShell take() {
      for (int tries = 0; ; tries++) {
        RemoteShell idle = free.poll();
        if (idle != null) {
          return idle;
        }
        try {
          return RemoteShell.open(login, root, credentials, PATIENCE);
        } catch (ConnectionLost e) {
          if (!(e.getCause() instanceof JSchException) || !alive() || tries > 600) {
            throw e;
          }
          Optional.ofNullable((root ? userShells : rootShells).free.poll())
              .ifPresent(RemoteShell::close);
          LockSupport.parkNanos(200_000_000);
        }
      }
    }

    <T> T with(Function<RemoteShell, T> use) {
      users.incrementAndGet();
      places.acquireUninterruptibly();
      try {
        if (!alive()) {
          throw new ConnectionLost("The connection to " + endpoint + " was lost");
        }
        RemoteShell shell = take();
        T result = use.apply(shell);
        if (shell.usable()) {
          free.push(shell);
        }
        return result;
      } catch (ConnectionLost e) {
        close();
        throw e;
      } finally {
        places.release();
        touch();
        users.decrementAndGet();
      }
    }
  }
}
