package dev.strixup.network;

/** The names of the facts that this module gives and reads. */
public final class NetworkFacts {
  /** The fabric's IPv4 address, without a prefix. */
  public static final String ADDRESS = "network.address";

  public static final String INTERFACE = "network.interface";

  /** The transport in use, which is never auto. */
  public static final String TRANSPORT = "network.transport";

  /** Blank without RDMA, like {@link #RDMA_PORT}. */
  public static final String RDMA_DEVICE = "network.rdma-device";

  public static final String RDMA_PORT = "network.rdma-port";

  /** "true" where the link also serves SSH or a LAN, and is used as it is. */
  public static final String SHARED = "network.shared";

  /** The network manager that keeps the interface's settings; blank on a shared link. */
  public static final String MANAGER = "network.managed-by";

  /** Given once firewalld and ufw let the other nodes in. */
  public static final String ADMITTED = "network.admitted";

  /** The interface as it was found: a {@link FabricEnd}. */
  public static final String END = "network.end";

  /** Given only once the interface is configured, so that one fault is not reported twice. */
  public static final String MTU = "network.mtu";

  /** A {@link LinkState}, given once the node reaches its neighbour. */
  public static final String LINK_STATE = "network.link-state";

  /** From the host module. */
  public static final String MEMLOCK = "host.memlock";

  private NetworkFacts() {}
}
