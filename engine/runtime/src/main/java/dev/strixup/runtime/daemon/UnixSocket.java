package dev.strixup.runtime.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ManagedChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.Channel;
import io.grpc.netty.shaded.io.netty.channel.ChannelHandlerContext;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.ChannelOutboundHandlerAdapter;
import io.grpc.netty.shaded.io.netty.channel.ChannelPromise;
import io.grpc.netty.shaded.io.netty.channel.nio.NioEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.function.FailableFunction;

/** A Unix socket to connect to, however long its path is. */
public record UnixSocket(Path path) {
  /** Under the limits of both Linux and macOS. */
  private static final int LONGEST_PATH = 100;

  SocketChannel connect() throws IOException {
    return withAddress(SocketChannel::open);
  }

  boolean answers() {
    try (SocketChannel channel = connect()) {
      return channel.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Makes a gRPC channel connect to this socket in place of its target. */
  void carry(ManagedChannelBuilder<?> grpc) {
    ((NettyChannelBuilder) grpc)
        .eventLoopGroup(new NioEventLoopGroup(1, new DefaultThreadFactory("temporal", true)))
        .withOption(ChannelOption.SO_KEEPALIVE, null)
        .proxyDetector(target -> null)
        .channelFactory(this::channel);
  }

  private Channel channel() {
    Channel channel = new NioDomainSocketChannel();
    channel
        .pipeline()
        .addFirst(
            new ChannelOutboundHandlerAdapter() {
              @Override
              public void connect(
                  ChannelHandlerContext context,
                  SocketAddress target,
                  SocketAddress local,
                  ChannelPromise connected)
                  throws IOException {
                var unused = withAddress(address -> context.connect(address, connected));
              }
            });
    return channel;
  }

  /** A path that is too long is reached through a link, which lasts only for the attempt. */
  private <T> T withAddress(FailableFunction<SocketAddress, T, IOException> connect)
      throws IOException {
    if (path.toString().getBytes(UTF_8).length <= LONGEST_PATH) {
      return connect.apply(UnixDomainSocketAddress.of(path));
    }
    Path folder = Files.createTempDirectory(Path.of("/tmp"), "strixup");
    Path link = folder.resolve("socket");
    try {
      return connect.apply(UnixDomainSocketAddress.of(Files.createSymbolicLink(link, path)));
    } finally {
      Files.deleteIfExists(link);
      Files.delete(folder);
    }
  }
}
