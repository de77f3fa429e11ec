package dev.strixup.network.port;

import dev.strixup.network.Cidr;
import dev.strixup.network.Transport;
import dev.strixup.network.node.RdmaLink;
import java.util.Optional;

/**
 * A network interface that could be the fabric.
 *
 * @param kind the best transport it offers
 * @param address its first IPv4 address
 */
public record Port(
    String name,
    Transport kind,
    Cable cable,
    Use use,
    Optional<RdmaLink> rdma,
    Optional<Cidr> address) {

  /** An interface that is switched off cannot tell whether it has a cable. */
  public enum Cable {
    IN,
    UNKNOWN,
    OUT
  }

  /** What the node needs the interface for, from the least to the most sensitive. */
  public enum Use {
    SPARE,
    /** strixup has saved settings for this interface. */
    FABRIC,
    /** It has a gateway or a lease, so it leads to somebody's LAN. */
    LAN,
    SSH
  }

  /** Whether changing it could cut the node off. */
  public boolean inUse() {
    return use == Use.LAN || use == Use.SSH;
  }

  boolean offers(Transport wanted) {
    return wanted == Transport.AUTO
        || wanted == kind
        || (wanted == Transport.ETHERNET && kind == Transport.ROCE);
  }

  /** Describes the port, such as "enp194s0np0 (roce, no link)". */
  @Override
  public String toString() {
    String link =
        switch (cable) {
          case IN -> "link up";
          case UNKNOWN -> "switched off";
          case OUT -> "no link";
        };
    String purpose =
        switch (use) {
          case SPARE, FABRIC -> "";
          case LAN -> ", on the LAN";
          case SSH -> ", carries SSH";
        };
    return name + " (" + kind.word() + ", " + link + purpose + ")";
  }
}
