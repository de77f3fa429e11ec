package dev.strixup.network;

/** The names of the facts that this module gives and reads. */
final class NetworkFacts {
  /** IPv4, without a prefix. */
  static final String ADDRESS = "network.address";

  static final String INTERFACE = "network.interface";

  /** Never auto. */
  static final String TRANSPORT = "network.transport";

  /** Blank without RDMA, like {@link #RDMA_PORT}. */
  static final String RDMA_DEVICE = "network.rdma-device";

  static final String RDMA_PORT = "network.rdma-port";

  /** "true" where the link also serves SSH or a LAN, and is used as it is. */
  static final String SHARED = "network.shared";

  /** The interface as it was found: an {@link End}. */
  static final String END = "network.end";

  /** Given only once the interface is configured, so that one fault is not reported twice. */
  static final String MTU = "network.mtu";

  /** A {@link LinkState}, given once the node reaches its neighbour. */
  static final String LINK_STATE = "network.link-state";

  /** From the host module. */
  static final String MEMLOCK = "host.memlock";

  private NetworkFacts() {}
}
