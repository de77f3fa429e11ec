package dev.strixup.workflows.tune;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Turn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** Each candidate's rounds, and the reason for each loss. */
final class Scores {
  private record Loss(Ranking.Outcome outcome, String why) {}

  private final Map<Candidate, List<Conversation>> rounds = new LinkedHashMap<>();
  private final Map<Candidate, Loss> losses = new LinkedHashMap<>();

  void add(Candidate candidate, Conversation conversation) {
    rounds.computeIfAbsent(candidate, any -> new ArrayList<>()).add(conversation);
  }

  /** Replaces all of a candidate's measurements with these. */
  void replace(Candidate candidate, List<Conversation> conversations) {
    rounds.put(candidate, new ArrayList<>(conversations));
  }

  void lose(Candidate candidate, Ranking.Outcome outcome, String why) {
    rounds.putIfAbsent(candidate, new ArrayList<>());
    losses.put(candidate, new Loss(outcome, why));
  }

  /** Records why a candidate that seemed faster has not won, unless it has lost already. */
  void doubt(Candidate candidate, String why) {
    losses.putIfAbsent(candidate, new Loss(Ranking.Outcome.SLOWER, why));
  }

  boolean has(Map<String, Object> settings) {
    return rounds.keySet().stream().anyMatch(tried -> tried.settings().equals(settings));
  }

  /** Returns the results with the best first, then by outcome and speed. */
  List<Ranking.Result> ranked(Candidate best) {
    return rounds.entrySet().stream()
        .map(each -> result(each.getKey(), each.getValue(), best))
        .sorted(
            Comparator.comparing(Ranking.Result::outcome)
                .thenComparing(result -> requireNonNullElse(result.secondsPerTurn(), 0.0)))
        .toList();
  }

  /** The geometric mean, so that the ratio of two such means is the mean of the ratios. */
  static double mean(Stream<Double> seconds) {
    return Math.exp(seconds.mapToDouble(Math::log).average().orElseThrow());
  }

  private Ranking.Result result(Candidate candidate, List<Conversation> own, Candidate best) {
    Ranking.Outcome usual = candidate.equals(best) ? Ranking.Outcome.BEST : Ranking.Outcome.SLOWER;
    Loss loss = losses.getOrDefault(candidate, new Loss(usual, ""));
    Map<String, Double> byKind =
        own.stream()
            .flatMap(conversation -> conversation.turns().stream())
            .collect(
                groupingBy(
                    Turn::kind,
                    LinkedHashMap::new,
                    collectingAndThen(
                        mapping(Turn::seconds, toList()), all -> mean(all.stream()))));
    OptionalDouble accepted =
        own.stream().flatMapToDouble(conversation -> conversation.acceptance().stream()).average();
    return new Ranking.Result(
        candidate,
        loss.outcome,
        own.size(),
        own.isEmpty() ? null : mean(own.stream().map(Conversation::secondsPerTurn)),
        byKind,
        accepted.isPresent() ? accepted.getAsDouble() : null,
        loss.why);
  }
}
