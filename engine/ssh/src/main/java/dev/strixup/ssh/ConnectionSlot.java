package dev.strixup.ssh;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Holds the single connection to an endpoint, and the results of earlier logins. Only one thread
 * logs in at a time.
 */
final class ConnectionSlot {
  /** The first timeout is short, to report a silent shell quickly. It grows with each attempt. */
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(8);

  private final ConnectionFactory factory;
  private final Endpoint endpoint;
  private final Duration pause;
  private final Lock lock = new ReentrantLock();
  private volatile @Nullable Connection connection;
  private Duration patience = FIRST_PATIENCE;
  private @Nullable Refusal refusal;
  private long refusedAt;

  /** For {@code pause} after a refusal, every caller gets that refusal without a new login. */
  ConnectionSlot(ConnectionFactory factory, Endpoint endpoint, Duration pause) {
    this.factory = factory;
    this.endpoint = endpoint;
    this.pause = pause;
  }

  Optional<Connection> kept() {
    return Optional.ofNullable(connection);
  }

  Connection connect(Credentials credentials) {
    lock.lock();
    try {
      Connection live = kept().filter(Connection::alive).orElseGet(() -> logIn(credentials));
      connection = live;
      live.touch();
      return live;
    } finally {
      lock.unlock();
    }
  }

  private Connection logIn(Credentials credentials) {
    if (refusal != null && System.nanoTime() - refusedAt < pause.toNanos()) {
      throw refusal;
    }
    try {
      return factory.open(endpoint, credentials, patience);
    } catch (Refusal refused) {
      refusal = refused;
      refusedAt = System.nanoTime();
      if (refused.kind() == Refusal.Kind.SHELL_SILENT
          && patience.compareTo(SshConnection.PATIENCE) < 0) {
        patience = patience.multipliedBy(3);
      }
      throw refused;
    }
  }

  void swap(ConnectionSlot other) {
    lock.lock();
    try {
      Connection old = connection;
      connection = other.connection;
      other.connection = old;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Closes the connection if it is idle, because it holds the credentials that it was made with. A
   * locked slot is in use, and is skipped.
   */
  void endIdle(Duration limit) {
    if (lock.tryLock()) {
      try {
        Connection kept = connection;
        if (kept != null && kept.idle().compareTo(limit) > 0) {
          kept.close();
          connection = null;
        }
      } finally {
        lock.unlock();
      }
    }
  }
}
