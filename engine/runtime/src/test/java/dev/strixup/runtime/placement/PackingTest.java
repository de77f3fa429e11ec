package dev.strixup.runtime.placement;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.placement.Packing.Spot;
import dev.strixup.runtime.placement.Packing.Wish;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PackingTest {
  private static final List<String> NODES = List.of("a", "b", "c", "d");

  @Test
  void serversAreSpreadAndSpanNodesOnlyIfTheyMust() {
    assertThat(Packing.of(List.of(wish("one", 30), wish("two", 40)), room(2)).orElseThrow())
        .containsExactly(new Spot(List.of("b"), 30), new Spot(List.of("a"), 40));
    assertThat(Packing.of(List.of(wish("big", 150)), room(3)).orElseThrow())
        .containsExactly(new Spot(List.of("a", "b"), 75));
  }

  @Test
  void onSmallSetsItFindsAFitWithTheFewestMovesWheneverThereIsOne() {
    Map<Integer, Integer> casesByMoves = new TreeMap<>();
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(31L * seed * seed);
      Map<String, Long> room = new TreeMap<>();
      NODES.subList(0, 2 + random.nextInt(3)).forEach(n -> room.put(n, 60L + random.nextInt(41)));
      List<Wish> wishes = randomWishes(random, List.copyOf(room.keySet()));

      Optional<List<Spot>> found = Packing.of(wishes, room);

      Optional<Integer> fewest = fewestMoves(wishes, room, List.of());
      assertThat(found.map(spots -> moves(wishes, spots))).as("seed %d", seed).isEqualTo(fewest);
      casesByMoves.merge(fewest.orElse(-1), 1, Integer::sum);
      if (found.isPresent()) {
        assertThat(isValid(wishes, found.get(), room)).as("seed %d", seed).isTrue();
        assertThat(Packing.of(settled(wishes, found.get()), room)).isEqualTo(found);
      }
    }
    assertThat(casesByMoves).containsKeys(-1, 0, 1, 2);
  }

  @Test
  void aLargeNewServerGetsRoomAmongManySmallOnes() {
    List<Wish> wishes = spread(24, 10);
    wishes.add(new Wish("large", false, NODES, Optional.empty(), () -> Map.of(1, 100L)));

    List<Spot> spots = Packing.of(wishes, room(4)).orElseThrow();

    assertThat(isValid(wishes, spots, room(4))).isTrue();
    assertThat(moves(wishes, spots)).isEqualTo(6);
  }

  @Test
  @Timeout(30)
  void aLargeSetThatCannotFitIsRefusedQuickly() {
    List<Wish> wishes = spread(31, 12);
    wishes.add(wish("more", 30));

    assertThat(Packing.of(wishes, room(4))).isEmpty();
  }

  /** Servers of one size, which run on the four nodes in turn. */
  private static List<Wish> spread(int count, long bytes) {
    List<Wish> wishes = new ArrayList<>();
    for (int n = 0; n < count; n++) {
      Optional<Spot> now = Optional.of(new Spot(List.of(NODES.get(n % 4)), bytes));
      wishes.add(new Wish("m" + n, false, NODES, now, () -> Map.of(1, bytes)));
    }
    return wishes;
  }

  private static List<Wish> randomWishes(Random random, List<String> nodes) {
    List<Wish> wishes = new ArrayList<>();
    for (int left = 2 + random.nextInt(4); left > 0; left--) {
      long bytes = 10L + random.nextInt(80);
      Map<Integer, Long> shapes = new TreeMap<>();
      shapes.put(random.nextInt(4) == 0 ? 2 : 1, bytes);
      if (random.nextInt(3) == 0) {
        shapes.put(2, bytes / 2);
      }
      List<String> candidates = nodes.stream().filter(any -> random.nextInt(8) > 0).toList();
      String model = "m" + random.nextInt(6);
      Wish fresh =
          new Wish(model, random.nextInt(3) == 0, candidates, Optional.empty(), () -> shapes);
      List<Spot> all = allSpots(fresh);
      wishes.add(
          all.isEmpty() || random.nextInt(3) == 0
              ? fresh
              : at(fresh, all.get(random.nextInt(all.size()))));
    }
    return wishes;
  }

  /** Finds the smallest number of moves by brute force. */
  private static Optional<Integer> fewestMoves(
      List<Wish> wishes, Map<String, Long> room, List<Spot> spots) {
    if (!isValid(wishes, spots, room)) {
      return Optional.empty();
    }
    if (spots.size() == wishes.size()) {
      return Optional.of(moves(wishes, spots));
    }
    return allSpots(wishes.get(spots.size())).stream()
        .map(spot -> Stream.concat(spots.stream(), Stream.of(spot)).toList())
        .flatMap(more -> fewestMoves(wishes, room, more).stream())
        .min(Integer::compare);
  }

  private static List<Spot> allSpots(Wish wish) {
    List<Spot> spots = new ArrayList<>();
    for (int bits = 1; bits < 1 << wish.candidates().size(); bits++) {
      Long bytes = wish.shapes().get().get(Integer.bitCount(bits));
      if (bytes != null) {
        IntStream places = BitSet.valueOf(new long[] {bits}).stream();
        spots.add(new Spot(places.mapToObj(wish.candidates()::get).toList(), bytes));
      }
    }
    return spots;
  }

  /** Checks a partial placement, in which the spots belong to the first wishes in the list. */
  private static boolean isValid(List<Wish> wishes, List<Spot> spots, Map<String, Long> room) {
    for (Map.Entry<String, Long> node : room.entrySet()) {
      long always = 0;
      long onDemand = 0;
      Set<String> models = new HashSet<>();
      for (int at = 0; at < spots.size(); at++) {
        Wish wish = wishes.get(at);
        if (spots.get(at).nodes().contains(node.getKey())) {
          if (!models.add(wish.model()) || !wish.candidates().contains(node.getKey())) {
            return false;
          }
          always += wish.onDemand() ? 0 : spots.get(at).bytes();
          onDemand = Math.max(onDemand, wish.onDemand() ? spots.get(at).bytes() : 0);
        }
      }
      if (always + onDemand > node.getValue()) {
        return false;
      }
    }
    return true;
  }

  private static int moves(List<Wish> wishes, List<Spot> spots) {
    return (int)
        IntStream.range(0, wishes.size())
            .filter(at -> !wishes.get(at).current().orElse(spots.get(at)).equals(spots.get(at)))
            .count();
  }

  private static List<Wish> settled(List<Wish> wishes, List<Spot> spots) {
    return IntStream.range(0, wishes.size())
        .mapToObj(n -> at(wishes.get(n), spots.get(n)))
        .toList();
  }

  private static Wish at(Wish wish, Spot spot) {
    return new Wish(
        wish.model(), wish.onDemand(), wish.candidates(), Optional.of(spot), wish.shapes());
  }

  /** A new server that may be split over two nodes. */
  private static Wish wish(String model, long bytes) {
    Map<Integer, Long> shapes = new TreeMap<>(Map.of(1, bytes, 2, bytes / 2));
    return new Wish(model, false, NODES, Optional.empty(), () -> shapes);
  }

  private static Map<String, Long> room(int nodes) {
    return NODES.stream().limit(nodes).collect(toMap(node -> node, node -> 100L));
  }
}
