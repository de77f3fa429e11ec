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
  /** Benchmarks drift by this share, which the runs within one of them do not show. */
  private static final double DRIFT = 0.03;

  /** The same for chat turns, whose prompts differ too. */
  private static final double CHAT_DRIFT = 0.05;

  /** The noise that is assumed of a single run. */
  private static final double UNKNOWN = 0.10;

  /** Student's t for 95% on both sides, from one degree of freedom on. */
  private static final double[] STUDENT = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26};

  /** By Welch's test. */
  static Delta of(Spread then, int thenRuns, Spread now, int nowRuns) {
    double change = now.mean() / then.mean() - 1;
    if (Math.min(thenRuns, nowRuns) < 2) {
      return of(change, Math.abs(change) <= UNKNOWN);
    }
    double first = Math.pow(then.deviation(), 2) / thenRuns;
    double second = Math.pow(now.deviation(), 2) / nowRuns;
    double freedom =
        Math.pow(first + second, 2)
            / (first * first / (thenRuns - 1) + second * second / (nowRuns - 1));
    double noise = student(freedom) * Math.sqrt(first + second) / then.mean();
    return of(change, Math.abs(change) <= Math.max(DRIFT, noise));
  }

  /** Of the seconds of a typical turn, by a test that pairs the turns of each kind. */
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
    double noise = student(kinds - 1.0) * paired.deviation() / Math.sqrt(kinds);
    return of(change, Math.abs(change) <= CHAT_DRIFT || Math.abs(paired.mean()) <= noise);
  }

  private static Delta of(double change, boolean withinNoise) {
    return new Delta(100 * change, withinNoise);
  }

  /** Beyond the table, its last value errs a little towards noise. */
  private static double student(double freedom) {
    return STUDENT[(int) Math.max(1, Math.min(STUDENT.length, Math.round(freedom))) - 1];
  }
}
