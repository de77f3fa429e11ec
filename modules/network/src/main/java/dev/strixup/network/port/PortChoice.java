package dev.strixup.network.port;

import static java.util.Comparator.comparingInt;

import dev.strixup.network.NetworkSettings;
import dev.strixup.network.Transport;
import java.util.Comparator;
import java.util.List;

/** Which of a node's interfaces suit a transport best. */
public final class PortChoice {
  private PortChoice() {}

  /** Like {@link #best(List, Transport)}, but only the interface that the user names, if any. */
  public static List<Port> best(Ports ports, NetworkSettings settings, String node) {
    String named = settings.interfaces().get(node);
    return best(
        named == null ? ports.all() : ports.named(named).stream().toList(), settings.transport());
  }

  /** Returns the ports that tie for first place. If there are several, the user must choose. */
  public static List<Port> best(List<Port> ports, Transport wanted) {
    List<Port> usable =
        ports.stream()
            .filter(port -> port.offers(wanted))
            .filter(port -> !port.inUse() || port.address().isPresent())
            .toList();
    // A card without a cable still beats plain Ethernet: whoever installed it would prefer an error
    // about the cable to a slow cluster.
    Comparator<Port> order =
        wanted == Transport.ETHERNET
            ? comparingInt(PortChoice::readiness).thenComparingInt(PortChoice::speed)
            : comparingInt(PortChoice::speed).thenComparingInt(PortChoice::readiness);
    return usable.stream()
        .min(order)
        .map(first -> usable.stream().filter(port -> order.compare(port, first) == 0).toList())
        .orElse(List.of());
  }

  private static int speed(Port port) {
    return switch (port.kind()) {
      case ROCE, INFINIBAND -> 0;
      case THUNDERBOLT -> 1;
      case ETHERNET, AUTO -> 2;
    };
  }

  /**
   * Ranks a port; lower is better. An unplugged fabric ranks above the LAN, so the cluster never
   * moves to the LAN by itself.
   */
  private static int readiness(Port port) {
    return switch (port.use()) {
      case FABRIC -> port.cable() == Port.Cable.OUT ? 2 : 0;
      case SPARE ->
          switch (port.cable()) {
            case IN -> 1;
            case UNKNOWN -> 5;
            case OUT -> 6;
          };
      case SSH -> 3;
      case LAN -> port.cable() == Port.Cable.IN ? 4 : 6;
    };
  }
}
