package dev.strixup.runtime.bench;

import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Spread;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a figure differs from an earlier one.
 *
 * @param withinNoise whether two measurements of the same server could differ as much
 */
public record Delta(double percent, boolean withinNoise) {
  /**
   * The fraction by which results drift between benchmarks. The runs within one benchmark do not
   * show this drift.
   */
  private static final double DRIFT = 0.03;

  /** The corresponding drift for chat turns, whose prompts also vary. */
  private static final double CHAT_DRIFT = 0.05;

  /** The noise that is assumed when there is only one run. */
  private static final double UNKNOWN = 0.10;

  /** A change counts only if it exceeds this many standard errors. */
  private static final int ERRORS = 3;

  static Delta of(Spread then, int thenRuns, Spread now, int nowRuns) {
    double change = now.mean() / then.mean() - 1;
    if (Math.min(thenRuns, nowRuns) < 2) {
      return of(change, Math.abs(change) <= UNKNOWN);
    }
    double variance =
        Math.pow(then.deviation(), 2) / thenRuns + Math.pow(now.deviation(), 2) / nowRuns;
    double noise = ERRORS * Math.sqrt(variance) / then.mean();
    return of(change, Math.abs(change) <= Math.max(DRIFT, noise));
  }

  /**
   * Compares the duration of a typical turn. The noise is estimated from how much the change varies
   * between the kinds of turn.
   */
  static Delta of(Conversation then, Conversation now) {
    double change = now.secondsPerTurn() / then.secondsPerTurn() - 1;
    int kinds = now.turns().size();
    if (kinds < 2) {
      return of(change, Math.abs(change) <= UNKNOWN);
    }
    List<Double> logarithms =
        IntStream.range(0, kinds)
            .mapToObj(i -> Math.log(now.turns().get(i).seconds() / then.turns().get(i).seconds()))
            .toList();
    Spread paired = Spread.of(logarithms);
    double noise = ERRORS * paired.deviation() / Math.sqrt(kinds);
    return of(change, Math.abs(change) <= CHAT_DRIFT || Math.abs(paired.mean()) <= noise);
  }

  private static Delta of(double change, boolean withinNoise) {
    return new Delta(100 * change, withinNoise);
  }
}
