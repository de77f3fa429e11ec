package dev.strixup.workflows.bench;

import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/**
 * What was measured with one set of chat prompts.
 *
 * @param workload the workload, with the set that was actually used. That is a later set if the
 *     server had already seen the requested one
 * @param turns one for each kind of prompt
 * @param disturbed whether the server handled other requests during the measurement
 */
public record Conversation(Workload workload, List<Turn> turns, boolean disturbed) {
  /** The duration of a typical turn, in seconds. */
  public double secondsPerTurn() {
    return typical(Turn::seconds);
  }

  /** The geometric mean, so that the same factor has the same weight for every kind of prompt. */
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
