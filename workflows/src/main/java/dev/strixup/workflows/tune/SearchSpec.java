package dev.strixup.workflows.tune;

import dev.strixup.workflows.bench.Workload;
import java.util.List;

/**
 * What a search is to try.
 *
 * @param model its name if the cluster has several, or empty
 * @param candidates each differs from the file in one thing, unless the user has listed them
 * @param listed whether the user has, so that no other is tried
 * @param seconds the time for all of it, until the file's own settings serve again
 */
public record SearchSpec(
    String model, List<Candidate> candidates, boolean listed, Workload workload, long seconds) {
  public SearchSpec {
    candidates = List.copyOf(candidates);
  }
}
