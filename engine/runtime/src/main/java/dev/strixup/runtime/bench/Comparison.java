package dev.strixup.runtime.bench;

import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.Turn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A benchmark result, compared with the earlier results. */
public record Comparison(BenchResult result, List<BenchResult> before) {
  /** Pairs each result with the results before it, oldest first. */
  public static List<Comparison> of(List<BenchResult> results) {
    return IntStream.range(0, results.size())
        .mapToObj(index -> new Comparison(results.get(index), results.subList(0, index)))
        .toList();
  }

  /**
   * Returns the latest earlier result for the same model that had correct answers and shares a load
   * with this result.
   */
  public Optional<BenchResult> baseline() {
    return before.stream()
        .filter(earlier -> earlier.correct() && earlier.model().equals(result.model()))
        .filter(
            earlier -> result.points().stream().anyMatch(point -> like(point, earlier).isPresent()))
        .reduce((first, second) -> second);
  }

  /** How a figure differs from the baseline's. */
  public Optional<Delta> change(Point point, Function<Point, Spread> figure) {
    return baseline()
        .flatMap(
            earlier ->
                like(point, earlier)
                    .map(figure)
                    .map(
                        then ->
                            Delta.of(then, earlier.runs(), figure.apply(point), result.runs())));
  }

  /**
   * How the duration of a typical chat turn changed, if the baseline has turns of the same size.
   */
  public Optional<Delta> changeOfTurn() {
    Conversation now = result.conversation();
    Conversation then = baseline().map(BenchResult::conversation).orElse(null);
    return now != null && then != null && alike(then, now)
        ? Optional.of(Delta.of(then, now))
        : Optional.empty();
  }

  /** Returns the conditions that differ from the baseline's, each with its old and new value. */
  public Map<String, List<String>> differences() {
    Map<String, List<String>> differences = new TreeMap<>();
    baseline()
        .map(Comparison::conditions)
        .ifPresent(
            then -> {
              Map<String, String> now = conditions(result);
              Stream.concat(then.keySet().stream(), now.keySet().stream())
                  .filter(name -> !Objects.equals(then.get(name), now.get(name)))
                  .forEach(
                      name ->
                          differences.put(
                              name,
                              List.of(
                                  then.getOrDefault(name, "none"),
                                  now.getOrDefault(name, "none"))));
            });
    return differences;
  }

  private static Map<String, String> conditions(BenchResult result) {
    Map<String, String> all = new TreeMap<>(result.conditions());
    all.put("commit", result.commit());
    return all;
  }

  private static boolean alike(Conversation first, Conversation second) {
    return first.workload().withSet(0).equals(second.workload().withSet(0))
        && kinds(first).equals(kinds(second));
  }

  private static List<String> kinds(Conversation conversation) {
    return conversation.turns().stream().map(Turn::kind).toList();
  }

  private static Optional<Point> like(Point point, BenchResult earlier) {
    return earlier.points().stream().filter(each -> each.load().equals(point.load())).findFirst();
  }
}
