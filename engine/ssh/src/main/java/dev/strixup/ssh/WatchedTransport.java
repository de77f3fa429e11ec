package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.jcraft.jsch.SocketFactory;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Provides JSch's transport, and records the host's first bytes and when it last sent data. */
final class WatchedTransport implements com.jcraft.jsch.Proxy {
  private static final int OPENING_BYTES = 64;

  private final InputStream in;
  private final OutputStream out;
  private final Runnable cut;
  private volatile String opening = "";
  private volatile long lastHeard = System.nanoTime();
  private volatile boolean hungUp;

  WatchedTransport(InputStream in, OutputStream out, Runnable cut) {
    this.in =
        new FilterInputStream(in) {
          @Override
          public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
          }

          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = super.read(buffer, offset, length);
            lastHeard = System.nanoTime();
            hungUp = count < 0;
            if (count > 0 && opening.length() < OPENING_BYTES) {
              opening = opening.concat(new String(buffer, offset, count, ISO_8859_1));
            }
            return count;
          }
        };
    this.out = out;
    this.cut = cut;
  }

  /** The host's version string, or the message with which it rejected the connection. */
  String firstLine() {
    return opening.lines().findFirst().orElse("");
  }

  /** Whether the host has closed the connection. */
  boolean hungUp() {
    return hungUp;
  }

  Duration silence() {
    return Duration.ofNanos(System.nanoTime() - lastHeard);
  }

  @Override
  public void connect(SocketFactory factory, String host, int port, int timeout) {}

  @Override
  public InputStream getInputStream() {
    return in;
  }

  @Override
  public OutputStream getOutputStream() {
    return out;
  }

  @Override
  public @Nullable Socket getSocket() {
    return null;
  }

  @Override
  public void close() {
    cut.run();
  }
}
