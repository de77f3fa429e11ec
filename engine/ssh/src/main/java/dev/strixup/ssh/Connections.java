package dev.strixup.ssh;

import dev.strixup.api.ConnectionLost;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Keeps one connection to each endpoint while it is in use. */
public final class Connections implements AutoCloseable {
  /** How long an idle connection, with its root shells, stays open for another run. */
  private static final Duration KEPT = Duration.ofSeconds(60);

  private final ConnectionFactory factory;
  private final Credentials credentials;
  private final Duration pause;
  private final Map<Endpoint, ConnectionSlot> slots = new ConcurrentHashMap<>();
  private final Future<?> sweeper = Background.every(Duration.ofSeconds(10), () -> endIdle(KEPT));

  private volatile boolean closed;

  /** Creates a pool for a caller that retries only after it has fixed something. */
  public Connections(ConnectionFactory factory, Credentials credentials) {
    this(factory, credentials, Duration.ZERO);
  }

  /**
   * Creates a pool for callers that retry concurrently. sshd counts their failed logins and then
   * blocks the address, so for {@code pause} after a refusal every caller gets that same refusal.
   */
  public Connections(ConnectionFactory factory, Credentials credentials, Duration pause) {
    this.factory = factory;
    this.credentials = credentials;
    this.pause = pause;
  }

  /** Returns the open connection, or a new one from {@link ConnectionFactory#open}. */
  public Connection to(Endpoint endpoint) {
    Connection connection = slot(endpoint).connect(credentials);
    // A login that was in progress when this pool was closed would otherwise stay open forever.
    if (closed) {
      connection.close();
      throw new ConnectionLost("The connection to " + endpoint + " was closed");
    }
    return connection;
  }

  /**
   * Takes over the other pool's connections. The connections that they replace move to the other
   * pool, and close with it.
   */
  public void adopt(Connections other) {
    other.slots.forEach((endpoint, offered) -> slot(endpoint).swap(offered));
  }

  /** Closes an adopted connection, unless it still works and matches this pool's credentials. */
  public void vet(Endpoint endpoint) {
    Optional.ofNullable(slots.get(endpoint))
        .flatMap(ConnectionSlot::kept)
        .filter(connection -> !connection.serves(credentials))
        .ifPresent(Connection::close);
  }

  /**
   * Closes the connections only if all are idle. A step that works on one node for a long time
   * still relies on its connection to another.
   */
  void endIdle(Duration limit) {
    if (kept().allMatch(kept -> kept.idle().compareTo(limit) > 0)) {
      slots.values().forEach(slot -> slot.endIdle(limit));
    }
  }

  private ConnectionSlot slot(Endpoint endpoint) {
    return slots.computeIfAbsent(endpoint, key -> new ConnectionSlot(factory, key, pause));
  }

  private Stream<Connection> kept() {
    return slots.values().stream().flatMap(slot -> slot.kept().stream());
  }

  @Override
  public void close() {
    closed = true;
    sweeper.cancel(false);
    kept().forEach(Connection::close);
  }
}
