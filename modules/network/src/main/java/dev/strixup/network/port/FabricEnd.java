package dev.strixup.network.port;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.network.Cidr;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.Transport;
import dev.strixup.network.node.RdmaLink;
import dev.strixup.toolkit.BatchRead;
import java.util.Optional;

/**
 * A node's end of the fabric, as one step hands it to the next.
 *
 * @param inUse whether the node needs the interface for SSH or its LAN, so it is never reconfigured
 * @param rdmaDevice blank unless the transport is RDMA
 */
public record FabricEnd(
    String name,
    Transport transport,
    boolean inUse,
    String rdmaDevice,
    int rdmaPort,
    Optional<Cidr> address) {

  /** The end that a single node uses. */
  public static final FabricEnd LOOPBACK =
      new FabricEnd("lo", Transport.ETHERNET, true, "", 0, Cidr.parse("127.0.0.1/8"));

  public static FabricEnd of(Port port, Transport wanted) {
    Transport transport = wanted == Transport.AUTO ? port.kind() : wanted;
    Optional<RdmaLink> rdma = port.rdma().filter(link -> transport.isRdma());
    return new FabricEnd(
        port.name(),
        transport,
        port.inUse(),
        rdma.map(RdmaLink::device).orElse(""),
        rdma.map(RdmaLink::port).orElse(0),
        port.address());
  }

  public static FabricEnd of(Inspection<?> inspection, Node node) {
    String[] fields = inspection.fact(node, NetworkFacts.END).split(" ", -1);
    return new FabricEnd(
        fields[0],
        Transport.named(fields[1]),
        Boolean.parseBoolean(fields[2]),
        fields[3],
        Integer.parseInt(fields[4]),
        Cidr.parse(fields[5]));
  }

  /** The state of this end's RDMA port, from a read that included {@link RdmaLink#LIST}. */
  public Optional<RdmaLink> link(BatchRead batch) {
    return RdmaLink.parse(batch.output(RdmaLink.LIST).stdout()).stream()
        .filter(link -> link.device().equals(rdmaDevice) && link.port() == rdmaPort)
        .findFirst();
  }

  public String toFact() {
    return String.join(
        " ",
        name,
        transport.word(),
        String.valueOf(inUse),
        rdmaDevice,
        String.valueOf(rdmaPort),
        address.map(Cidr::toString).orElse("none"));
  }
}
