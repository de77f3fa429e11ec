package dev.strixup.ssh;

import dev.strixup.api.ConnectionLost;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to each endpoint while it is in use. */
public final class Connections implements AutoCloseable {
  /** How long an idle login, with its shells of root's, waits for another run. */
  private static final Duration KEPT = Duration.ofSeconds(60);

  private final Credentials credentials;
  private final Map<Endpoint, Slot> slots = new ConcurrentHashMap<>();
  private final Future<?> sweeper =
      Login.TIMER.scheduleWithFixedDelay(this::sweep, 10, 10, TimeUnit.SECONDS);

  private volatile boolean closed;

  public Connections(Credentials credentials) {
    this.credentials = credentials;
  }

  /** The connection that is kept, or a new one, as from {@link Connection#open}. */
  public Connection to(Endpoint endpoint) {
    Slot slot = slots.computeIfAbsent(endpoint, key -> new Slot());
    synchronized (slot) {
      Connection connection = slot.connection;
      if (connection == null || !connection.alive()) {
        connection = Connection.open(endpoint, credentials);
        slot.connection = connection;
      }
      // A login that was under way as this was closed would otherwise stay for ever.
      if (closed) {
        connection.close();
        throw new ConnectionLost("The connection to " + endpoint + " is no longer wanted");
      }
      connection.touch();
      return connection;
    }
  }

  /** Swaps the other's connections for these, which then end as the other is closed. */
  public void adopt(Connections other) {
    other.slots.forEach(
        (endpoint, offered) -> {
          Slot slot = slots.computeIfAbsent(endpoint, key -> new Slot());
          synchronized (slot) {
            Connection old = slot.connection;
            slot.connection = offered.connection;
            offered.connection = old;
          }
        });
  }

  /** Ends a connection that came from elsewhere, unless it is as good as a new one. */
  public void vet(Endpoint endpoint) {
    Optional.ofNullable(slots.get(endpoint))
        .map(slot -> slot.connection)
        .filter(connection -> !connection.serves(credentials))
        .ifPresent(Connection::close);
  }

  /** All or none: a step that works long on one node still counts on its connection to another. */
  private void sweep() {
    if (kept().allMatch(kept -> kept.idle().compareTo(KEPT) > 0)) {
      slots.values().forEach(Slot::empty);
    }
  }

  private Stream<Connection> kept() {
    return slots.values().stream().flatMap(slot -> Stream.ofNullable(slot.connection));
  }

  @Override
  public void close() {
    closed = true;
    sweeper.cancel(false);
    kept().forEach(Connection::close);
  }

  private static final class Slot {
    private volatile @Nullable Connection connection;

    /** A connection holds the credentials that it was made with. */
    void empty() {
      if (connection != null) {
        synchronized (this) {
          Optional.ofNullable(connection).ifPresent(Connection::close);
          connection = null;
        }
      }
    }
  }
}
