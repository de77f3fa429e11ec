package dev.strixup.ssh;

import java.util.List;

/**
 * How to reach a node, as OpenSSH's configuration resolves it. Paths are absolute, and an empty
 * string means "none".
 *
 * @param destination what the user typed
 * @param proxyCommand an argument list whose standard streams are the connection, or empty
 * @param identityAgent a socket's path, or {@link #USUAL_AGENT}
 * @param acceptsNewKeys whether the user's configuration trusts a host on first sight
 */
public record Endpoint(
    String destination,
    String host,
    int port,
    String user,
    List<String> proxyCommand,
    String folder,
    List<String> identityFiles,
    List<String> certificateFiles,
    boolean identitiesOnly,
    String identityAgent,
    List<String> knownHostsFiles,
    String hostKeyAlias,
    boolean hashKnownHosts,
    boolean acceptsNewKeys) {

  public static final String USUAL_AGENT = "SSH_AUTH_SOCK";

  /** The address alone, without anything that the user's configuration has added. */
  public Endpoint unresolved() {
    return new Endpoint(
        destination,
        host,
        port,
        user,
        List.of(),
        "",
        List.of(),
        List.of(),
        false,
        "",
        List.of(),
        "",
        false,
        false);
  }

  /** The name under which known_hosts files list this host. */
  String knownAs() {
    if (!hostKeyAlias.isEmpty()) {
      return hostKeyAlias;
    }
    return port == 22 ? host : "[" + host + "]:" + port;
  }

  @Override
  public String toString() {
    return user + "@" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
