package dev.strixup.runtime.daemon;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.SystemUtils;
import org.apache.commons.lang3.function.Failable;

/** Finds the user at the other end of an IPv4 loopback connection, in Linux's socket tables. */
final class TcpPeer {
  /** A table that changes while it is read may leave a row out. */
  private static final int MOST_READINGS = 3;

  private static final byte[] MAPPED_PREFIX = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};

  private TcpPeer() {}

  /**
   * Always true outside Linux. Other systems have no socket table, and no namespace that would
   * protect the server's own ports.
   */
  static boolean isOwnUser(Socket accepted) {
    return !SystemUtils.IS_OS_LINUX || user(accepted).equals(Optional.of(ownUser()));
  }

  static long ownUser() {
    return Integer.toUnsignedLong(
        (int) Failable.get(() -> Files.getAttribute(Path.of("/proc/self"), "unix:uid")));
  }

  static Optional<Long> user(Socket accepted) {
    return Stream.generate(
            () ->
                find("tcp", new byte[0], accepted).or(() -> find("tcp6", MAPPED_PREFIX, accepted)))
        .limit(MOST_READINGS)
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static Optional<Long> find(String table, byte[] prefix, Socket accepted) {
    String ends =
        " %s %s "
            .formatted(
                column(prefix, (InetSocketAddress) accepted.getRemoteSocketAddress()),
                column(prefix, (InetSocketAddress) accepted.getLocalSocketAddress()));
    try (Stream<String> rows = Files.lines(Path.of("/proc/net", table))) {
      return rows.filter(row -> row.contains(ends))
          .map(row -> row.strip().split(" +", -1))
          // A socket that its process has closed has no inode, and is listed as root's.
          .filter(columns -> !columns[9].equals("0"))
          .map(columns -> Long.valueOf(columns[7]))
          .findFirst();
    } catch (IOException | UncheckedIOException unreadable) {
      return Optional.empty();
    }
  }

  /** The kernel prints an address as 32-bit words in the processor's byte order. */
  private static String column(byte[] prefix, InetSocketAddress end) {
    ByteBuffer address = ByteBuffer.allocate(prefix.length + 4).order(ByteOrder.nativeOrder());
    address.put(prefix).put(end.getAddress().getAddress()).flip();
    return Stream.generate(() -> "%08X".formatted(address.getInt()))
        .limit(address.limit() / 4)
        .collect(joining("", "", ":%04X".formatted(end.getPort())));
  }
}
