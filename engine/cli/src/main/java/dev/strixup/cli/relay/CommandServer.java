package dev.strixup.cli.relay;

import dev.strixup.runtime.Parallel;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntBiFunction;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts commands from processes of the same user as the worker, and runs each on its own thread.
 */
public final class CommandServer {
  private static final Logger LOG = LoggerFactory.getLogger(CommandServer.class);

  private CommandServer() {}

  /**
   * Starts listening. If the socket cannot be created, for example because its path is too long,
   * every command runs in its own process.
   */
  public static void start(Path socket, ToIntBiFunction<Request, CallingProcess> commands) {
    try {
      Files.deleteIfExists(socket);
      ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      listener.bind(UnixDomainSocketAddress.of(socket));
      UserPrincipal owner = Files.getOwner(socket);
      Parallel.THREADS.execute(() -> accept(listener, channel -> serve(channel, owner, commands)));
    } catch (IOException e) {
      LOG.warn("Commands will be slower, as there can be no socket {}: {}", socket, e.toString());
    }
  }

  private static void accept(ServerSocketChannel listener, Consumer<SocketChannel> serve) {
    try (listener) {
      while (true) {
        SocketChannel channel = listener.accept();
        Parallel.THREADS.execute(() -> serve.accept(channel));
      }
    } catch (IOException e) {
      LOG.warn("No more commands are taken: {}", e.toString());
    }
  }

  private static void serve(
      SocketChannel channel,
      UserPrincipal owner,
      ToIntBiFunction<Request, CallingProcess> commands) {
    try (Wire wire = new Wire(channel)) {
      if (channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(owner)) {
        Request request = Request.of(wire.receive().words());
        wire.send(Wire.Kind.ACCEPTED, List.of());
        CallingProcess caller = new CallingProcess(wire);
        Parallel.THREADS.execute(caller::listen);
        wire.send(Wire.Kind.EXIT, new byte[] {(byte) commands.applyAsInt(request, caller)});
      }
    } catch (IOException gone) {
      LOG.debug("A command's process has gone, or has taken its command back");
    } catch (RuntimeException e) {
      LOG.warn("A command is left to its own process", e);
    }
  }
}
