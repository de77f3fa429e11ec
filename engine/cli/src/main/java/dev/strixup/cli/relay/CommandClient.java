package dev.strixup.cli.relay;

import dev.strixup.runtime.Home;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;

/** Asks the worker to run a command, and connects it to this process's standard streams. */
public final class CommandClient {
  /**
   * A worker that does not reply within this time is treated as frozen, and the command runs
   * without it.
   */
  private static final long PATIENCE_MILLIS = 3_000;

  private final InputStream in;
  private final PrintStream out;
  private final PrintStream err;
  private volatile EarlierAttempt attempt = EarlierAttempt.NONE;

  public CommandClient(InputStream in, PrintStream out, PrintStream err) {
    this.in = in;
    this.out = out;
    this.err = err;
  }

  public static Path socket(Home home) {
    return home.engine("worker.socket");
  }

  /**
   * Returns the exit code, or empty if there is no worker, or if the worker hands the command back
   * or dies.
   */
  public OptionalInt run(Path socket, Request request) {
    if (!Files.exists(socket)) {
      return OptionalInt.empty();
    }
    try (Wire wire = new Wire(SocketChannel.open(UnixDomainSocketAddress.of(socket)))) {
      new Watchdog(wire).start();
      wire.send(Wire.Kind.REQUEST, request.words());
      while (true) {
        Wire.Frame frame = wire.receive();
        switch (frame.kind()) {
          case ACCEPTED -> attempt = new EarlierAttempt(true, Optional.empty(), Optional.empty());
          case OUTPUT -> out.write(frame.content());
          case ERROR -> err.write(frame.content());
          case INPUT -> wire.send(Wire.Kind.INPUT, input());
          case AGREED ->
              attempt =
                  new EarlierAttempt(true, Optional.of(frame.words().get(0)), Optional.empty());
          case BOOKMARK ->
              attempt =
                  new EarlierAttempt(
                      true, attempt.agreedTo(), Optional.of(Bookmark.of(frame.words())));
          case EXIT -> {
            return OptionalInt.of(frame.content()[0]);
          }
          case REQUEST -> throw new IOException("A worker makes no requests");
        }
      }
    } catch (IOException ended) {
      return OptionalInt.empty();
    }
  }

  public EarlierAttempt attempt() {
    return attempt;
  }

  private byte[] input() throws IOException {
    byte[] bytes = new byte[4096];
    return Arrays.copyOf(bytes, Math.max(0, in.read(bytes)));
  }

  private final class Watchdog extends Thread {
    private final Wire wire;

    Watchdog(Wire wire) {
      super("watchdog");
      this.wire = wire;
      setDaemon(true);
    }

    @Override
    public void run() {
      try {
        Thread.sleep(PATIENCE_MILLIS);
        if (!attempt.begun()) {
          wire.close();
        }
      } catch (InterruptedException e) {
        interrupt();
      }
    }
  }
}
