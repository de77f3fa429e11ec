package dev.strixup.workflows.tune;

import dev.strixup.workflows.bench.Workload;
import java.util.List;

/**
 * What a search tries.
 *
 * @param model the model's name if the cluster has several, or empty
 * @param candidates the settings to try. Each differs from the file in one way, unless the user
 *     listed them
 * @param listed whether the user listed the candidates, so that no others are tried
 * @param seconds the time limit for the whole search, until the file's own settings serve again
 */
public record SearchSpec(
    String model, List<Candidate> candidates, boolean listed, Workload workload, long seconds) {
  public SearchSpec {
    candidates = List.copyOf(candidates);
  }
}
