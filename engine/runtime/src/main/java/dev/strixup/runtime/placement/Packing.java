package dev.strixup.runtime.placement;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Finds nodes for servers. All that are always loaded must fit side by side, and each on-demand one
 * must fit beside those. It moves as few servers as it can, and spreads the others over the nodes.
 */
final class Packing {
  /** Far more than a set that fits ever needs. */
  private static final int MOST_TRIES = 200_000;

  /**
   * A server to be placed.
   *
   * @param candidates the nodes that it may use
   * @param current its nodes now, if it may stay there
   * @param shapes for each number of nodes that it may have, the bytes on each; the best first. It
   *     is asked only if the server is new or has to move
   */
  record Wish(
      String model,
      boolean onDemand,
      List<String> candidates,
      Optional<Spot> current,
      Supplier<Map<Integer, Long>> shapes) {}

  /** Where a server runs, its head first, and what it takes on each of these nodes. */
  record Spot(List<String> nodes, long bytes) {}

  private final Map<String, Long> room;
  private final List<Wish> wishes;
  private final List<Integer> order;
  private final Map<Integer, Spot> spots = new HashMap<>();
  private int tries;

  private Packing(List<Wish> wishes, Map<String, Long> room) {
    this.wishes = wishes;
    this.room = room;
    order =
        IntStream.range(0, wishes.size())
            .boxed()
            .sorted(
                Comparator.comparing((Integer at) -> wishes.get(at).current().isEmpty())
                    .thenComparing(at -> wishes.get(at).onDemand())
                    .thenComparing(at -> -size(wishes.get(at))))
            .toList();
  }

  /** A spot for each wish, in their order; empty if they cannot all fit. */
  static Optional<List<Spot>> of(List<Wish> wishes, Map<String, Long> room) {
    long movable = wishes.stream().filter(wish -> wish.current().isPresent()).count();
    for (int moves = 0; moves <= movable; moves++) {
      Packing packing = new Packing(wishes, room);
      if (packing.place(0, moves)) {
        return Optional.of(IntStream.range(0, wishes.size()).mapToObj(packing.spots::get).toList());
      }
    }
    return Optional.empty();
  }

  /** The memory that it takes on all its nodes. */
  static long size(Wish wish) {
    return wish.current()
        .map(spot -> spot.bytes() * spot.nodes().size())
        .orElseGet(
            () ->
                wish.shapes().get().entrySet().stream()
                    .findFirst()
                    .map(shape -> shape.getKey() * shape.getValue())
                    .orElse(0L));
  }

  private boolean place(int done, int movesLeft) {
    if (done == order.size()) {
      return true;
    }
    int at = order.get(done);
    Wish wish = wishes.get(at);
    if (wish.current().filter(spot -> tryAt(at, spot, done, movesLeft)).isPresent()) {
      return true;
    }
    int left = movesLeft - (wish.current().isPresent() ? 1 : 0);
    return left >= 0 && elsewhere(wish).stream().anyMatch(spot -> tryAt(at, spot, done, left));
  }

  private boolean tryAt(int at, Spot spot, int done, int movesLeft) {
    Wish wish = wishes.get(at);
    if (++tries > MOST_TRIES || !spot.nodes().stream().allMatch(node -> fits(wish, spot, node))) {
      return false;
    }
    spots.put(at, spot);
    if (place(done + 1, movesLeft)) {
      return true;
    }
    spots.remove(at);
    return false;
  }

  private boolean fits(Wish wish, Spot spot, String node) {
    long always = bytesOn(node, other -> !other.onDemand()).sum();
    long largestOnDemand = bytesOn(node, Wish::onDemand).max().orElse(0);
    long needed = spot.bytes() + always + (wish.onDemand() ? 0 : largestOnDemand);
    return needed <= room.getOrDefault(node, 0L) && !hasReplicaOn(wish, node);
  }

  /** The emptiest nodes first, so that no machine is idle and on-demand models seldom clash. */
  private List<Spot> elsewhere(Wish wish) {
    List<String> nodes =
        wish.candidates().stream()
            .filter(node -> !hasReplicaOn(wish, node))
            .sorted(
                Comparator.comparingLong(
                    node -> bytesOn(node, any -> true).sum() - room.getOrDefault(node, 0L)))
            .toList();
    List<Spot> found = new ArrayList<>();
    wish.shapes()
        .get()
        .forEach(
            (count, bytes) -> {
              for (int first = 0; first + count <= nodes.size(); first++) {
                List<String> chosen = nodes.subList(first, first + count);
                found.add(
                    new Spot(wish.candidates().stream().filter(chosen::contains).toList(), bytes));
              }
            });
    return found;
  }

  private boolean hasReplicaOn(Wish wish, String node) {
    return bytesOn(node, other -> other.model().equals(wish.model())).findAny().isPresent();
  }

  private LongStream bytesOn(String node, Predicate<Wish> counted) {
    return spots.entrySet().stream()
        .filter(it -> it.getValue().nodes().contains(node) && counted.test(wishes.get(it.getKey())))
        .mapToLong(it -> it.getValue().bytes());
  }
}
