package dev.strixup.host;

/** The names of the facts that this module gives. */
final class HostFacts {
  static final String USER_NAME = "host.user-name";
  static final String UID = "host.uid";

  /** The public key of the node's sshd, which identifies the machine; empty if there is none. */
  static final String HOST_KEY = "host.host-key";

  /** The package manager: dnf or apt. */
  static final String PACKAGE_TOOL = "host.package-tool";

  /** The live memlock limit of the user's services: "unlimited", or bytes. */
  static final String MEMLOCK = "host.memlock";

  /** What the other nodes need to know for SSH with this one: a {@link SshIdentity}. */
  static final String SSH_IDENTITY = "host.ssh-identity";

  /**
   * "true" once the node has pinned its peers' host keys and authorized their user keys; "false"
   * without a fabric.
   */
  static final String SSH_TRUSTED = "host.ssh-trusted";

  /** The file for {@code ssh -F}, with which a node reaches any other at its fabric address. */
  static final String SSH_CONFIG = "host.ssh-config";

  /** From the network module. */
  static final String FABRIC_ADDRESS = "network.address";

  /**
   * Given by the network module once packets pass. Until then, a failed login would prove nothing.
   */
  static final String FABRIC_WORKS = "network.link-state";

  private HostFacts() {}
}
