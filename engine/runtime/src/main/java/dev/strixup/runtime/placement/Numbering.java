package dev.strixup.runtime.placement;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Assigns numbers to servers. A server that keeps its number is restarted when its turn comes. A
 * server whose number is no longer used is stopped before any other server starts. In a rollback,
 * its replacement is stopped first in the same way.
 */
final class Numbering {
  private final List<Scope> earlier;
  private final Set<Integer> taken;

  /** Takes the servers of every state that may still be running or may be restored. */
  Numbering(List<Scope> earlier) {
    this.earlier = earlier;
    taken = earlier.stream().map(Scope::number).collect(toCollection(HashSet::new));
  }

  int fresh() {
    int number = 1;
    while (!taken.add(number)) {
      number++;
    }
    return number;
  }

  /** A server that changes its size gets a new number if old and new sizes cannot run together. */
  int of(Scope server, Placement next) {
    boolean resized =
        earlier.stream()
            .anyMatch(old -> old.number() == server.number() && kept(old) != kept(server));
    boolean tight =
        server.nodes().stream()
            .anyMatch(node -> peak(node, next) > next.room().getOrDefault(node, 0L));
    return resized && tight ? fresh() : server.number();
  }

  private long peak(String node, Placement next) {
    return Stream.concat(earlier.stream(), next.servers().stream())
        .filter(server -> server.nodes().contains(node))
        .collect(toMap(Scope::label, Numbering::kept, Math::max))
        .values()
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /**
   * The memory that a server occupies permanently. The gateway makes room for an on-demand server.
   */
  private static long kept(Scope server) {
    return server.onDemand() ? 0 : server.bytesPerNode();
  }
}
