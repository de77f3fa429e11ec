package dev.strixup.workflows.tune;

import dev.strixup.workflows.bench.Workload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a search has found so far.
 *
 * @param gain the seconds per turn of the file's settings, divided by the winner's; 1 if no
 *     candidate has won
 * @param results the results, best first. The best is the file's own settings unless a candidate
 *     has won
 * @param untried the labels of the candidates that have not been tried
 */
public record Ranking(
    String model, Workload workload, double gain, List<Result> results, List<String> untried) {
  /** A candidate's outcome, in ranking order. */
  public enum Outcome {
    BEST,
    SLOWER,
    WRONG,
    FAILED
  }

  /**
   * One candidate's result. Its measurements are means over its rounds.
   *
   * @param acceptance the share of drafted tokens that were accepted
   * @param why why the candidate lost, unless its time already shows that
   */
  public record Result(
      Candidate candidate,
      Outcome outcome,
      int rounds,
      @Nullable Double secondsPerTurn,
      Map<String, Double> secondsByKind,
      @Nullable Double acceptance,
      String why) {}

  public Optional<Result> winner() {
    return results.stream()
        .filter(result -> result.outcome() == Outcome.BEST)
        .findFirst()
        .filter(best -> !best.candidate().equals(Candidate.FILE));
  }
}
