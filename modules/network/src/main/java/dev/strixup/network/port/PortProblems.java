package dev.strixup.network.port;

import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.network.Transport;
import java.util.List;
import java.util.Optional;

/** The messages that explain why no single port can be chosen. */
public final class PortProblems {
  private PortProblems() {}

  static Problem gone(Ports all) {
    return new Problem(
        "The fabric's interface " + all.saved().orElseThrow() + " is gone",
        evidence(all),
        "Seat its cable or card; a Thunderbolt interface exists only while both ends are on. To use"
            + " a slower link instead, set network.transport to ethernet.");
  }

  static Problem absent(Ports all, Optional<String> named, Transport wanted) {
    String kind = wanted == Transport.AUTO ? "the fabric" : "the transport " + wanted.word();
    if (named.isPresent()) {
      return new Problem(
          "network.interfaces names " + named.get() + ", but no such interface can carry " + kind,
          evidence(all),
          "Name one of those that the node has. A member of a bridge or a bond cannot be used.");
    }
    String advice =
        switch (wanted) {
          case ROCE, INFINIBAND ->
              "Check that the card is seated and has a driver (lspci -k), and that \"rdma link\""
                  + " lists it.";
          case THUNDERBOLT -> "The interface appears once a USB4 cable joins two running nodes.";
          case ETHERNET, AUTO -> "Join the nodes with a cable.";
        };
    return new Problem(
        "No interface can carry " + kind, evidence(all), advice + " Or change network.transport.");
  }

  static Problem unplugged(Ports all, List<Port> ports) {
    return new Problem(
        "There is no link on " + names(ports, " or "),
        evidence(all),
        "Seat the cable at both ends, and check that the far end is on. To do without this port,"
            + " name another under network.interfaces.");
  }

  public static Problem ambiguous(Node node, Ports all, List<Port> ports) {
    return new Problem(
        "Any of " + names(ports, ", ") + " could be the fabric",
        evidence(all),
        """
        Name one in the cluster file:
          network:
            interfaces:
              %s: %s
        That one must reach all other nodes: three or more need a switch, not a ring of cables."""
            .formatted(node.name(), ports.get(0).name()));
  }

  private static String evidence(Ports all) {
    return "The node has " + all;
  }

  private static String names(List<Port> ports, String separator) {
    return String.join(separator, ports.stream().map(Port::name).toList());
  }
}
