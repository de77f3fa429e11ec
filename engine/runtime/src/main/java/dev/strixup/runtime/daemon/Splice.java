package dev.strixup.runtime.daemon;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** Copies bytes both ways between a client and a server, until the server has finished. */
final class Splice {
  /** Connects to the server for a client, or throws to reject the client. */
  interface Dialer {
    SocketChannel dial(SocketChannel client) throws IOException;
  }

  private Splice() {}

  static void start(SocketChannel client, Dialer dialer) {
    inBackground(
        () -> {
          try (client;
              SocketChannel server = dialer.dial(client)) {
            inBackground(() -> copy(client, server));
            copy(server, client);
          } catch (IOException ended) {
            // The client sees the failure as a closed connection.
          }
        });
  }

  private static void copy(SocketChannel from, SocketChannel to) {
    ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
    try {
      try {
        while (from.read(buffer.clear()) >= 0) {
          buffer.flip();
          while (buffer.hasRemaining()) {
            to.write(buffer);
          }
        }
      } finally {
        to.shutdownOutput();
      }
    } catch (IOException ended) {
      // One side has disconnected, and the other side's output has been shut down.
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "splice");
    thread.setDaemon(true);
    thread.start();
  }
}
