package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Carries TCP connections to a node's ports over one command; {@code relay.py} is its other end.
 *
 * <p>SSH's own forwarding is unsuitable here. SELinux or sshd's settings may forbid it, and JSch
 * delivers every channel's data on one thread with no way to pause a channel, so a client that does
 * not read would stall all the others.
 */
final class Relay {
  /** A frame's kind. */
  enum Kind {
    READY,
    OPEN,
    DATA,
    /** The sender has room for this many more bytes. */
    GRANT,
    /** The client has nothing more to send. */
    END,
    CLOSE
  }

  /** The maximum payload of one frame, in bytes. */
  static final int CHUNK = 16 << 10;

  /** The kinds by their numbers in {@code relay.py}. */
  private static final List<Kind> CODES =
      List.of(Kind.READY, Kind.OPEN, Kind.DATA, Kind.GRANT, Kind.END, Kind.CLOSE);

  private static final int HEADER = 9;
  private static final int MOST_CONNECTIONS = 512;
  private static final Command PROGRAM =
      Command.of("/usr/bin/python3", "-Ic", Command.resource(Relay.class, "relay.py"));

  private final RemoteShell shell;
  private final Endpoint endpoint;
  private final Map<Integer, Forward> forwards = new ConcurrentHashMap<>();
  private final AtomicInteger numbers = new AtomicInteger();
  private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
  private volatile boolean ended;
  private final OutputStream toNode;

  private Relay(RemoteShell shell, Endpoint endpoint) {
    this.shell = shell;
    this.endpoint = endpoint;
    toNode = shell.attach(PROGRAM, new Frames());
  }

  /** Starts a relay, which takes over the shell permanently. */
  static Relay start(RemoteShell shell, Endpoint endpoint) {
    Relay relay = new Relay(shell, endpoint);
    if (relay
        .ready
        .completeOnTimeout(false, SshConnection.PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join()) {
      return relay;
    }
    try (shell) {
      throw new Refusal(
          Refusal.Kind.CONFIGURATION,
          new Problem(
              "Cannot relay connections through "
                  + endpoint
                  + ", because python3 does not run there",
              shell.ending().tail(),
              "Run strixup apply, which installs it."));
    }
  }

  boolean ended() {
    return ended;
  }

  Forward open(String host, int port) {
    if (forwards.size() >= MOST_CONNECTIONS) {
      throw new ConnectionLost("The tunnel already carries " + MOST_CONNECTIONS + " connections");
    }
    int number = numbers.incrementAndGet();
    Forward forward = new Forward(this, number);
    forwards.put(number, forward);
    send(Kind.OPEN, number, (host + ":" + port).getBytes(UTF_8));
    if (!forward.awaitOpen()) {
      forward.close();
      throw new ConnectionLost(
          ended
              ? "The connection to " + endpoint + " was lost"
              : "Nothing answers at %s:%d on %s".formatted(host, port, endpoint));
    }
    return forward;
  }

  void close(int number) {
    if (forwards.remove(number) != null) {
      send(Kind.CLOSE, number, new byte[0]);
    }
  }

  /** The node always reads, so this waits only for the network. */
  void send(Kind kind, int number, byte[] payload) {
    ByteBuffer frame = ByteBuffer.allocate(HEADER + payload.length);
    frame.put((byte) CODES.indexOf(kind)).putInt(number).putInt(payload.length).put(payload);
    try {
      synchronized (toNode) {
        toNode.write(frame.array());
        toNode.flush();
      }
    } catch (IOException lost) {
      end();
    }
  }

  private void end() {
    ended = true;
    ready.complete(false);
    forwards.values().forEach(forward -> forward.receive(Kind.CLOSE, new byte[0]));
  }

  /** Splits the node's output into frames. It runs on JSch's reading thread, so it never waits. */
  private final class Frames extends OutputStream {
    private final ByteBuffer buffer = ByteBuffer.allocate(HEADER + CHUNK);

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      for (int done = 0; done < length && !ended; ) {
        int count = Math.min(length - done, buffer.remaining());
        buffer.put(bytes, offset + done, count).flip();
        done += count;
        deliverWholeFrames();
        buffer.compact();
      }
    }

    private void deliverWholeFrames() {
      while (buffer.remaining() >= HEADER) {
        int kind = buffer.mark().get();
        int number = buffer.getInt();
        int length = buffer.getInt();
        if (kind < 0 || kind >= CODES.size() || length < 0 || length > CHUNK) {
          // Something else writes to the shell's output, such as a background job from a start-up
          // file.
          end();
          Background.now(shell::close);
          return;
        }
        if (buffer.remaining() < length) {
          buffer.reset();
          return;
        }
        byte[] payload = new byte[length];
        buffer.get(payload);
        ready.complete(true);
        Forward forward = forwards.get(number);
        if (forward != null) {
          forward.receive(CODES.get(kind), payload);
        }
      }
    }

    @Override
    public void close() {
      end();
    }
  }
}
