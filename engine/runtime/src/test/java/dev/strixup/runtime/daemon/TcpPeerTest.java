package dev.strixup.runtime.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class TcpPeerTest {
  @Test
  void aClientIsKnownByAnIpv4SocketAndByTheSystemsDefaultKind() throws IOException {
    assertKnownUntilClosed(SocketChannel.open(StandardProtocolFamily.INET));
    assertKnownUntilClosed(SocketChannel.open());
  }

  /** The kernel lists a closed socket as root's, regardless of who owned it. */
  private static void assertKnownUntilClosed(SocketChannel client) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      client.connect(listener.getLocalSocketAddress());
      try (Socket accepted = listener.accept()) {
        assertThat(TcpPeer.isOwnUser(accepted)).isTrue();
        client.close();
        assertThat(TcpPeer.user(accepted)).isEmpty();
        assertThat(TcpPeer.isOwnUser(accepted)).isFalse();
      }
    }
  }
}
