package dev.strixup.runtime.daemon;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The program that runs beside the server, in its network namespace, and offers the server's two
 * ports as Unix sockets in the working folder. It uses the JDK alone, to stay small.
 */
final class Relay {
  static final String API_SOCKET = "temporal.socket";
  static final String UI_SOCKET = "ui.socket";

  private Relay() {}

  /** Takes the API port and the UI port as arguments, and exits when its standard input closes. */
  public static void main(String[] ports) throws IOException {
    offer(API_SOCKET, ports[0]);
    offer(UI_SOCKET, ports[1]);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static void offer(String socket, String port) {
    InetSocketAddress server =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    Thread thread =
        new Thread(
            () -> {
              try {
                listen(Path.of(socket), server);
              } catch (IOException | InterruptedException e) {
                throw new IllegalStateException("Cannot offer " + socket, e);
              }
            });
    thread.setUncaughtExceptionHandler(
        (failed, cause) -> {
          failed.getThreadGroup().uncaughtException(failed, cause);
          System.exit(1);
        });
    thread.start();
  }

  /** The socket answers only once the server does, so that commands can wait for it. */
  private static void listen(Path socket, InetSocketAddress server)
      throws IOException, InterruptedException {
    Files.deleteIfExists(socket);
    while (!answers(server)) {
      Thread.sleep(25);
    }
    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      listener.bind(UnixDomainSocketAddress.of(socket));
      while (true) {
        Splice.start(
            listener.accept(),
            client ->
                SocketChannel.open(server).setOption(StandardSocketOptions.TCP_NODELAY, true));
      }
    }
  }

  private static boolean answers(InetSocketAddress server) {
    try (SocketChannel channel = SocketChannel.open(server)) {
      return channel.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }
}
