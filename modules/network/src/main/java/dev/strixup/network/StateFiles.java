package dev.strixup.network;

/** What this module keeps on a node, beside the network manager's own files. */
public final class StateFiles {
  /** On the head: a line that names the boots and links measured, then a line for each pair. */
  public static final String LINK_PROOF = "/var/lib/strixup/link-proof";

  /** The addresses that strixup added to firewalld, so that it removes no one else's. */
  public static final String TRUSTED_PEERS = "/var/lib/strixup/trusted-peers";

  /** The spare ports that strixup switched on, a line each. */
  public static final String SWITCHED_ON = "/var/lib/strixup/switched-on-ports";

  /** The fabric's interface as it was before strixup changed it. Not used with NetworkManager. */
  public static final String FABRIC_BEFORE = "/var/lib/strixup/fabric-before";

  private StateFiles() {}
}
