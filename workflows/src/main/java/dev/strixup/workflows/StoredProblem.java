package dev.strixup.workflows;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A problem or a warning, and where it occurred. */
public record StoredProblem(
    String node, String step, String problem, String evidence, String remedy) {
  /** The problem in one line, for a list. */
  public String headline() {
    return node.isEmpty() ? problem : node + " [" + step + "]: " + problem;
  }

  public StoredProblem prefixed(String words) {
    return new StoredProblem(node, step, words + problem, evidence, remedy);
  }

  /**
   * Drops each problem that has no evidence and that another problem on the same node already
   * states.
   */
  static List<StoredProblem> withoutRepeats(List<StoredProblem> problems) {
    List<StoredProblem> kept = new ArrayList<>(problems);
    for (int index = kept.size() - 1; index >= 0; index--) {
      StoredProblem candidate = kept.remove(index);
      if (kept.stream().noneMatch(candidate::isStatedBy)) {
        kept.add(index, candidate);
      }
    }
    return List.copyOf(kept);
  }

  private boolean isStatedBy(StoredProblem other) {
    return evidence.isEmpty()
        && node.equals(other.node)
        && other.problem.toLowerCase(Locale.ROOT).endsWith(problem.toLowerCase(Locale.ROOT));
  }
}
