package dev.strixup.workflows.tune;

import dev.strixup.workflows.bench.Workload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a search has found so far.
 *
 * @param gain the file's seconds for a turn over the winner's; 1 if none has won
 * @param results the best first, which is the file's own unless another has won
 * @param untried the labels of the candidates that it has not come to
 */
public record Ranking(
    String model, Workload workload, double gain, List<Result> results, List<String> untried) {
  /** In the order of a ranking. */
  public enum Outcome {
    BEST,
    SLOWER,
    WRONG,
    FAILED
  }

  /**
   * How one candidate has done. Its figures are means over its rounds.
   *
   * @param acceptance the share of drafted tokens that were accepted
   * @param why it has lost, unless its seconds say so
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
