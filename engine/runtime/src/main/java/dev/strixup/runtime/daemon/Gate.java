package dev.strixup.runtime.daemon;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The two loopback ports by which the owner's browser and {@code temporal} command reach the local
 * server's sockets. The worker holds them. strixup itself uses neither.
 */
public final class Gate {
  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

  private Gate() {}

  /** Opens both ports for as long as this process lives. */
  public static void open(Home home) {
    ServerRecord server = ServerRecord.read(home).orElseThrow();
    UnixSocket api = new UnixSocket(home.engine(Relay.API_SOCKET));
    UnixSocket ui = new UnixSocket(home.engine(Relay.UI_SOCKET));
    listen(server.port(), client -> api.connect());
    listen(server.uiPort(), client -> UiRequest.forward(client, ui));
  }

  private static void listen(int port, Splice.Dialer dialer) {
    try {
      ServerSocketChannel listener =
          ServerSocketChannel.open(StandardProtocolFamily.INET)
              .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      Parallel.THREADS.execute(
          () -> {
            while (listener.isOpen()) {
              admitNext(listener, dialer);
            }
          });
    } catch (IOException e) {
      throw new CannotContinue(
          "Cannot listen on port " + port,
          e.toString(),
          "Run strixup engine start to choose another port.");
    }
  }

  /**
   * Rejects another user's connection on this thread, so that such connections cannot exhaust the
   * worker's memory.
   */
  private static void admitNext(ServerSocketChannel listener, Splice.Dialer dialer) {
    try {
      SocketChannel client = listener.accept();
      if (TcpPeer.isOwnUser(client.socket())) {
        Splice.start(
            client, own -> dialer.dial(own.setOption(StandardSocketOptions.TCP_NODELAY, true)));
      } else {
        client.close();
      }
    } catch (IOException e) {
      LOG.warn("Cannot accept a connection: {}", e.toString());
      Parallel.sleep(Duration.ofSeconds(1));
    }
  }
}
