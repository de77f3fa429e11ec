package dev.strixup.ssh;

import dev.strixup.api.ConnectionLost;
import java.time.Duration;

/** Logs in to nodes. */
@FunctionalInterface
public interface ConnectionFactory {
  ConnectionFactory SSH = SshConnection::open;

  /**
   * Logs in and starts a shell.
   *
   * @param patience how long the user's start-up files may take
   * @throws ConnectionLost if the node is unreachable
   * @throws Refusal if the node is reachable but cannot be used
   */
  Connection open(Endpoint endpoint, Credentials credentials, Duration patience);

  /** Logs in with the longest timeout for start-up files, for a caller that will not retry. */
  default Connection open(Endpoint endpoint, Credentials credentials) {
    return open(endpoint, credentials, SshConnection.PATIENCE);
  }
}
