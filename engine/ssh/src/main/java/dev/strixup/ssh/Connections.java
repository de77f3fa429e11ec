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
  /** How long an idle login, with its shells of root's, waits for another run. */
  private static final Duration KEPT = Duration.ofSeconds(60);

  private final ConnectionFactory factory;
  private final Credentials credentials;
  private final Duration pause;
  private final Map<Endpoint, ConnectionSlot> slots = new ConcurrentHashMap<>();
  private final Future<?> sweeper = Background.every(Duration.ofSeconds(10), () -> endIdle(KEPT));

  private volatile boolean closed;

  /** For a caller that tries again only when it has fixed something. */
  public Connections(ConnectionFactory factory, Credentials credentials) {
    this(factory, credentials, Duration.ZERO);
  }

  /**
   * For callers that keep trying side by side. sshd adds up their failed logins and then locks the
   * address out, so for {@code pause} after a refusal they all get that one.
   */
  public Connections(ConnectionFactory factory, Credentials credentials, Duration pause) {
    this.factory = factory;
    this.credentials = credentials;
    this.pause = pause;
  }

  /** The connection that is kept, or a new one, as from {@link ConnectionFactory#open}. */
  public Connection to(Endpoint endpoint) {
    Connection connection = slot(endpoint).connect(credentials);
    // A login that was under way as this was closed would otherwise stay for ever.
    if (closed) {
      connection.close();
      throw new ConnectionLost("The connection to " + endpoint + " is no longer wanted");
    }
    return connection;
  }

  /** Swaps the other's connections for these, which then end as the other is closed. */
  public void adopt(Connections other) {
    other.slots.forEach((endpoint, offered) -> slot(endpoint).swap(offered));
  }

  /** Ends a connection that came from elsewhere, unless it is as good as a new one. */
  public void vet(Endpoint endpoint) {
    Optional.ofNullable(slots.get(endpoint))
        .flatMap(ConnectionSlot::kept)
        .filter(connection -> !connection.serves(credentials))
        .ifPresent(Connection::close);
  }

  /** All or none: a step that works long on one node still counts on its connection to another. */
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
