package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import java.util.List;
import java.util.Optional;

/** Finds programs other than strixup's own that hold a TCP port which a service needs. */
public final class Listeners {
  public static final String EVERY_ADDRESS = "0.0.0.0";

  private Listeners() {}

  /**
   * Returns the problem that would keep the service from listening there, or empty if none does.
   *
   * @param otherwise completes "Stop that program", as in ", or change the port"
   */
  public static Optional<Problem> inTheWay(Node node, String address, int port, String otherwise) {
    Command look = Command.script(Listeners.class, "listeners.sh", "" + port);
    // Only root sees who holds another user's socket.
    return holder(node, look, address)
        .flatMap(
            found ->
                found.contains(" ") ? Optional.of(found) : holder(node, look.asRoot(), address))
        .map(
            found ->
                new Problem(
                    "Another program listens on port %d of %s".formatted(port, node.name()),
                    found.replaceFirst(" ", " is held by "),
                    "Stop that program" + otherwise + "."));
  }

  private static Optional<String> holder(Node node, Command look, String address) {
    return node.probe(look)
        .stdout()
        .lines()
        .map(String::strip)
        .filter(line -> overlaps(line.replaceFirst("(%\\S+)?:\\d+( .*)?$", ""), address))
        .findFirst();
  }

  /** The ss tool prints * for a dual-stack socket, and brackets for an IPv6 socket. */
  private static boolean overlaps(String held, String wanted) {
    String address = held.replaceFirst("^\\[::ffff:([\\d.]+)]$", "$1");
    return !address.startsWith("[")
        && (wanted.equals(EVERY_ADDRESS) || List.of("*", EVERY_ADDRESS, wanted).contains(address));
  }
}
