package dev.strixup.runtime.daemon;

import dev.strixup.runtime.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The loopback ports of the API and of the UI. 0 is a port that has not been chosen. */
record Ports(int api, int ui) {
  /** Returns two free ports that differ from both of these. */
  Ports others() {
    int otherApi = any(List.of(api, ui));
    return new Ports(otherApi, any(List.of(api, ui, otherApi)));
  }

  /** Returns these ports, replacing any that another program has taken. */
  Ports orFree() {
    int freeApi = becomesFree(api) ? api : any(List.of(ui));
    return new Ports(freeApi, becomesFree(ui) ? ui : any(List.of(freeApi)));
  }

  /** Picks a free port below the range that systems use for outgoing connections. */
  private static int any(List<Integer> taken) {
    return ThreadLocalRandom.current()
        .ints(20_000, 32_000)
        .filter(port -> !taken.contains(port) && free(port))
        .findFirst()
        .orElseThrow();
  }

  /** A process that has just ended may hold its ports a moment longer. */
  private static boolean becomesFree(int port) {
    for (int round = 0; port != 0 && round < 80; round++) {
      if (free(port)) {
        return true;
      }
      Parallel.sleep(Duration.ofMillis(25));
    }
    return false;
  }

  private static boolean free(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (BindException inUse) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
