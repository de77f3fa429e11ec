package dev.strixup.ssh;

import dev.strixup.api.ConnectionLost;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Function;
import java.util.function.Supplier;

/** A port on this machine's loopback that leads to one on a node. It outlasts any login. */
public final class Tunnel implements AutoCloseable {
  public static final String LOOPBACK = "127.0.0.1";

  private static final int FAREWELL_MILLIS = 2_000;

  private final ServerSocket listener = new ServerSocket();

  /** Port 0 is any that is free. Callers wait until {@link #lead} is called. */
  public Tunnel(int port) throws IOException {
    try {
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 128);
    } catch (IOException e) {
      listener.close();
      throw e;
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  /**
   * From now on, and until it is closed, passes each caller on.
   *
   * @param node gives a live connection, or throws as {@link ConnectionFactory#open} does
   * @param apology what to send a caller who cannot be passed on, given the reason
   */
  public void lead(
      Supplier<Connection> node, String host, int port, Function<String, byte[]> apology) {
    Background.now(
        () -> {
          while (!listener.isClosed()) {
            try {
              Socket caller = listener.accept();
              Background.now(() -> pass(caller, node, host, port, apology));
            } catch (IOException closedOrGone) {
              // The loop's condition tells which.
            }
          }
        });
  }

  private static void pass(
      Socket caller,
      Supplier<Connection> node,
      String host,
      int port,
      Function<String, byte[]> apology) {
    try (caller) {
      caller.setTcpNoDelay(true);
      try (Forward forward = node.get().forward(host, port)) {
        forward.carry(caller.getInputStream(), caller.getOutputStream());
      } catch (ConnectionLost | Refusal failure) {
        caller.getOutputStream().write(apology.apply(String.valueOf(failure.getMessage())));
        // Closing with the request unread would reset the connection, and lose the answer.
        caller.shutdownOutput();
        caller.setSoTimeout(FAREWELL_MILLIS);
        caller.getInputStream().transferTo(OutputStream.nullOutputStream());
      }
    } catch (IOException callerLeft) {
      // Nobody is left to tell.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
