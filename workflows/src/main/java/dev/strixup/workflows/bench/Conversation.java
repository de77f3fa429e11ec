package dev.strixup.workflows.bench;

import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/**
 * What was measured with one set of chat prompts.
 *
 * @param workload with the set that was used, which is a later one if the server had seen the one
 *     that was asked for
 * @param turns one for each kind of prompt
 * @param disturbed whether the server had other requests meanwhile
 */
public record Conversation(Workload workload, List<Turn> turns, boolean disturbed) {
  /** The seconds of a typical turn. */
  public double secondsPerTurn() {
    return typical(Turn::seconds);
  }

  /** The geometric mean, so that the same factor counts the same for every kind. */
  public double typical(ToDoubleFunction<Turn> figure) {
    return Math.exp(turns.stream().mapToDouble(figure).map(Math::log).average().orElseThrow());
  }

  /** The share of drafted tokens that were accepted, from 0 to 1. Empty if nothing was drafted. */
  public OptionalDouble acceptance() {
    return Turn.share(
        turns.stream().mapToLong(Turn::accepted).sum(),
        turns.stream().mapToLong(Turn::drafted).sum());
  }
}
