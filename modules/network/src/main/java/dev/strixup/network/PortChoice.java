package dev.strixup.network;

import static java.util.Comparator.comparing;

import java.util.Comparator;
import java.util.List;

/** Which of a node's interfaces suit a transport best. */
final class PortChoice {
  /**
   * A card without a cable still beats plain Ethernet: whoever fitted it means to use it, and would
   * rather hear of the cable than get a slow cluster. An empty Ethernet socket means nothing.
   */
  private static final Comparator<Port> BEST_FIRST =
      comparing(PortChoice::tier)
          .thenComparing(Port::cable)
          .thenComparing(port -> port.use() != Port.Use.SPARE)
          .thenComparing(port -> port.use() != Port.Use.SSH);

  private PortChoice() {}

  /** Like {@link #best(List, Transport)}, but only the interface that the user names, if any. */
  static List<Port> best(Ports ports, NetworkSettings settings, String node) {
    String named = settings.interfaces().get(node);
    return best(
        named == null ? ports.all() : ports.named(named).stream().toList(), settings.transport());
  }

  /**
   * Those that tie for the first place: none, one, or several between which a person must choose.
   */
  static List<Port> best(List<Port> ports, Transport wanted) {
    List<Port> usable =
        ports.stream()
            .filter(port -> port.offers(wanted))
            .filter(port -> port.use() == Port.Use.SPARE || port.address().isPresent())
            .toList();
    Comparator<Port> order =
        wanted == Transport.ETHERNET
            ? comparing(Port::cable).thenComparing(BEST_FIRST)
            : BEST_FIRST;
    return usable.stream()
        .min(order)
        .map(first -> usable.stream().filter(port -> order.compare(port, first) == 0).toList())
        .orElse(List.of());
  }

  private static int tier(Port port) {
    return switch (port.kind()) {
      case ROCE, INFINIBAND -> 0;
      case THUNDERBOLT -> 1;
      case ETHERNET, AUTO -> 2;
    };
  }
}
