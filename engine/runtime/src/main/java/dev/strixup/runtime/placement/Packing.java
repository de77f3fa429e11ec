package dev.strixup.runtime.placement;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Assigns servers to nodes. All always-loaded servers must fit together, and each on-demand server
 * must fit alongside them. The search moves as few servers as possible, and spreads the servers
 * that it places over the nodes.
 */
final class Packing {
  /** Limits the search for each number of moves, so that a large set is refused quickly. */
  private static final int MOST_TRIES = 20_000;

  /**
   * A server to be placed.
   *
   * @param candidates the nodes that it may use
   * @param current its current nodes, if it may stay on them
   * @param shapes the bytes per node for each allowed node count, best first. The supplier is
   *     called only if the server is new or has to move
   */
  record Wish(
      String model,
      boolean onDemand,
      List<String> candidates,
      Optional<Spot> current,
      Supplier<Map<Integer, Long>> shapes) {

    /** The total memory that the server takes across its nodes. */
    long size() {
      return current
          .map(spot -> spot.bytes() * spot.nodes().size())
          .orElseGet(
              () ->
                  shapes.get().entrySet().stream()
                      .findFirst()
                      .map(shape -> shape.getKey() * shape.getValue())
                      .orElse(0L));
    }
  }

  /** The nodes of a server, head first, and the memory that it takes on each. */
  record Spot(List<String> nodes, long bytes) {}

  /** What has been placed on one node. {@code all} counts every on-demand server too. */
  private record Load(long always, long largestOnDemand, long all, Set<String> models) {
    static final Load NONE = new Load(0, 0, 0, Set.of());

    Load with(Wish wish, long bytes) {
      Set<String> more = new HashSet<>(models);
      more.add(wish.model());
      return wish.onDemand()
          ? new Load(always, Math.max(largestOnDemand, bytes), all + bytes, more)
          : new Load(always + bytes, largestOnDemand, all + bytes, more);
    }
  }

  private final Map<String, Long> room;
  private final List<Wish> wishes;
  private final List<Integer> order;
  private final Map<Integer, Spot> spots = new HashMap<>();
  private int tries;

  private Packing(List<Wish> wishes, Map<String, Long> room, boolean moving) {
    this.wishes = wishes;
    this.room = room;
    // Place large servers first. Otherwise the search would try every move of the small servers
    // before finding that a large one does not fit.
    Comparator<Wish> first =
        Comparator.comparing((Wish wish) -> !moving && wish.current().isEmpty())
            .thenComparing(wish -> !moving && wish.onDemand())
            .thenComparing(wish -> -wish.size());
    order =
        IntStream.range(0, wishes.size())
            .boxed()
            .sorted(Comparator.comparing(wishes::get, first))
            .toList();
  }

  /** Returns a spot for each wish, in the same order, or empty if they cannot all fit. */
  static Optional<List<Spot>> of(List<Wish> wishes, Map<String, Long> room) {
    long movable = wishes.stream().filter(wish -> wish.current().isPresent()).count();
    for (int moves = 0; moves <= movable; moves++) {
      Packing packing = new Packing(wishes, room, moves > 0);
      if (packing.place(0, moves, Map.of())) {
        return Optional.of(IntStream.range(0, wishes.size()).mapToObj(packing.spots::get).toList());
      }
    }
    return Optional.empty();
  }

  private boolean place(int done, int movesLeft, Map<String, Load> loads) {
    if (done == order.size()) {
      return true;
    }
    Wish wish = wishes.get(order.get(done));
    if (wish.current()
        .filter(spot -> spot.nodes().stream().allMatch(fits(wish, spot.bytes(), loads)))
        .filter(spot -> tryAt(spot, done, movesLeft, loads))
        .isPresent()) {
      return true;
    }
    int left = movesLeft - (wish.current().isPresent() ? 1 : 0);
    if (left < 0 || tries > MOST_TRIES) {
      return false;
    }
    for (Map.Entry<Integer, Long> shape : wish.shapes().get().entrySet()) {
      // Try the emptiest nodes first, so that no machine is idle and on-demand models seldom
      // compete.
      List<String> free =
          wish.candidates().stream()
              .filter(fits(wish, shape.getValue(), loads))
              .sorted(Comparator.comparingLong(node -> load(loads, node).all() - room(node)))
              .toList();
      Predicate<List<String>> works =
          chosen -> {
            List<String> nodes = wish.candidates().stream().filter(chosen::contains).toList();
            return tryAt(new Spot(nodes, shape.getValue()), done, left, loads);
          };
      if (anyChoice(free, shape.getKey(), List.of(), works)) {
        return true;
      }
    }
    return false;
  }

  /** Tests each way to add {@code count} of the nodes to those that are chosen. */
  private boolean anyChoice(
      List<String> nodes, int count, List<String> chosen, Predicate<List<String>> test) {
    if (count == 0) {
      return test.test(chosen);
    }
    for (int at = 0; at + count <= nodes.size() && tries <= MOST_TRIES; at++) {
      List<String> more = new ArrayList<>(chosen);
      more.add(nodes.get(at));
      if (anyChoice(nodes.subList(at + 1, nodes.size()), count - 1, more, test)) {
        return true;
      }
    }
    return false;
  }

  private boolean tryAt(Spot spot, int done, int movesLeft, Map<String, Load> loads) {
    tries++;
    int at = order.get(done);
    Map<String, Load> next = new HashMap<>(loads);
    for (String node : spot.nodes()) {
      next.put(node, load(loads, node).with(wishes.get(at), spot.bytes()));
    }
    spots.put(at, spot);
    return place(done + 1, movesLeft, next);
  }

  /** Accepts a node that has room for the server and runs no other replica of its model. */
  private Predicate<String> fits(Wish wish, long bytes, Map<String, Load> loads) {
    return node -> {
      Load load = load(loads, node);
      long needed = bytes + load.always() + (wish.onDemand() ? 0 : load.largestOnDemand());
      return needed <= room(node) && !load.models().contains(wish.model());
    };
  }

  private long room(String node) {
    return room.getOrDefault(node, 0L);
  }

  private static Load load(Map<String, Load> loads, String node) {
    return loads.getOrDefault(node, Load.NONE);
  }
}
