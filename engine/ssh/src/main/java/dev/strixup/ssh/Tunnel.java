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

/** Forwards a local loopback port to a port on a node. The tunnel survives reconnections. */
public final class Tunnel implements AutoCloseable {
  public static final String LOOPBACK = "127.0.0.1";

  private static final int FAREWELL_MILLIS = 2_000;

  private final ServerSocket listener = new ServerSocket();

  /**
   * Listens on the port, or on any free port if it is 0. Clients wait until {@link #lead} is
   * called.
   */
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
   * Forwards each client connection, until the tunnel is closed.
   *
   * @param node supplies a live connection, or throws as {@link ConnectionFactory#open} does
   * @param apology builds the reply for a client that cannot be forwarded, given the reason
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
              // Either the listener was closed or the client left. The loop's condition checks
              // which.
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
      // The client has disconnected, so there is nobody to report to.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
