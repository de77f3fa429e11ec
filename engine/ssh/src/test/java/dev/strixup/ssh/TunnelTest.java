package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.sshd.server.forward.RejectAllForwardingFilter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TunnelTest {
  private static final int SIZE = 3 << 20;

  @TempDir Path folder;
  private TestServer server;
  private ServerSocket service;
  private Endpoint endpoint;
  private Tunnel tunnel;
  private final Connections connections = new Connections(ConnectionFactory.SSH, Credentials.NONE);

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(folder);
    // As SELinux does on Fedora.
    server.sshd.setForwardingFilter(RejectAllForwardingFilter.INSTANCE);
    endpoint = server.endpoint();
    service = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
    tunnel = new Tunnel(0);
    tunnel.lead(
        () -> connections.to(endpoint),
        Tunnel.LOOPBACK,
        service.getLocalPort(),
        why -> why.getBytes(UTF_8));
  }

  @AfterEach
  void stop() throws IOException {
    tunnel.close();
    connections.close();
    service.close();
    server.close();
  }

  @Test
  void bytesPassWholeBothWaysBeforeAndAfterTheLoginIsLost() throws IOException {
    byte[] bytes = new byte[SIZE];
    new Random(1).nextBytes(bytes);
    for (int round = 0; round < 2; round++) {
      Background.now(this::echoOnce);
      assertThat(call(bytes)).isEqualTo(bytes);
      connections.to(endpoint).close();
    }
  }

  @Test
  void aCallerIsNotLeftHangingWhenTheLoginIsLost() throws IOException {
    try (Socket caller = new Socket(InetAddress.getLoopbackAddress(), tunnel.port());
        Socket far = service.accept()) {
      far.getOutputStream().write(7);
      assertThat(caller.getInputStream().read()).isEqualTo(7);
      connections.to(endpoint).close();
      assertThat(caller.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void aCallerIsToldWhyItCannotBePassedOn() throws IOException {
    service.close();
    assertThat(new String(call(new byte[9]), UTF_8)).startsWith("Nothing answers at 127.0.0.1:");
  }

  @Test
  void clientsThatDoNotReadDelayNoOtherAndTheirServerIsHeldBack() throws Exception {
    AtomicLong sent = new AtomicLong();
    List<Socket> stalled = new ArrayList<>();
    // More than the ten sessions that sshd allows on one connection.
    for (int client = 0; client < 12; client++) {
      stalled.add(new Socket(InetAddress.getLoopbackAddress(), tunnel.port()));
      Socket far = service.accept();
      Background.now(() -> flood(far, sent));
    }
    for (long before = -1; before != sent.get(); Thread.sleep(500)) {
      before = sent.get();
    }

    Background.now(this::echoOnce);
    assertThat(call(new byte[SIZE])).hasSize(SIZE);
    // Nearly all of that is in the kernel's socket buffers.
    assertThat(sent.get() / stalled.size()).isLessThan(32 << 20);
    assertThat(stalled.get(0).getInputStream().readNBytes(40 << 20)).hasSize(40 << 20);
    for (Socket client : stalled) {
      client.close();
    }
  }

  @Test
  void aServerThatDoesNotReadDelaysNoOtherClient() throws IOException {
    try (Socket uploader = new Socket(InetAddress.getLoopbackAddress(), tunnel.port());
        Socket deaf = service.accept()) {
      Background.now(() -> flood(uploader, new AtomicLong()));
      assertThat(deaf.getInputStream().read()).isZero();

      Background.now(this::echoOnce);
      assertThat(call(new byte[SIZE])).hasSize(SIZE);
    }
  }

  @Test
  void theServerSeesTheEndOfARequestAndCanStillAnswer() throws IOException {
    Background.now(this::echoOnce);
    try (Socket caller = new Socket(InetAddress.getLoopbackAddress(), tunnel.port())) {
      caller.getOutputStream().write(7);
      caller.shutdownOutput();
      assertThat(caller.getInputStream().readAllBytes()).containsExactly(7);
    }
  }

  @Test
  void aClientThatLeavesEndsTheServersAnswer() throws IOException {
    Socket caller = new Socket(InetAddress.getLoopbackAddress(), tunnel.port());
    Socket far = service.accept();
    caller.close();

    flood(far, new AtomicLong());

    assertThat(far.isClosed()).isTrue();
  }

  /** Writes until the other side has left. */
  private static void flood(Socket socket, AtomicLong sent) {
    byte[] block = new byte[64 << 10];
    try (socket) {
      while (true) {
        socket.getOutputStream().write(block);
        sent.addAndGet(block.length);
      }
    } catch (IOException left) {
      // The loop can end only in this way.
    }
  }

  private byte[] call(byte[] request) throws IOException {
    try (Socket caller = new Socket(InetAddress.getLoopbackAddress(), tunnel.port())) {
      caller.getOutputStream().write(request);
      return caller.getInputStream().readNBytes(SIZE);
    }
  }

  private void echoOnce() {
    try (Socket far = service.accept()) {
      far.getOutputStream().write(far.getInputStream().readNBytes(SIZE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
