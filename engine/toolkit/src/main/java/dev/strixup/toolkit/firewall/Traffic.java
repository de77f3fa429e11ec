package dev.strixup.toolkit.firewall;

import java.util.List;

/**
 * The first packet of an exchange with another machine.
 *
 * @param protocol "tcp" or "icmp"
 * @param elsewhere addresses that the packet is known not to come from
 */
public record Traffic(boolean incoming, String protocol, int port, List<String> elsewhere) {
  public Traffic {
    elsewhere = List.copyOf(elsewhere);
  }

  /** An incoming TCP connection. */
  public static Traffic tcp(int port) {
    return new Traffic(true, "tcp", port, List.of());
  }

  /** An incoming ping. */
  public static Traffic ping() {
    return new Traffic(true, "icmp", 0, List.of());
  }

  /** Returns this packet as outgoing traffic on its sender. */
  public Traffic outgoing() {
    return new Traffic(false, protocol, port, elsewhere);
  }

  public Traffic notFrom(List<String> addresses) {
    return new Traffic(incoming, protocol, port, addresses);
  }
}
