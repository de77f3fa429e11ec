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
   * @throws ConnectionLost if the node is out of reach
   * @throws Refusal if it is in reach and cannot be used
   */
  Connection open(Endpoint endpoint, Credentials credentials, Duration patience);

  /** The same with the longest patience, for a caller that will not try again. */
  default Connection open(Endpoint endpoint, Credentials credentials) {
    return open(endpoint, credentials, SshConnection.PATIENCE);
  }
}
