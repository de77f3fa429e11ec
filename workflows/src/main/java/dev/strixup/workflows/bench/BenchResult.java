package dev.strixup.workflows.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a benchmark has found, and what produced it.
 *
 * @param at its start, in epoch milliseconds
 * @param answers with no texts until they have been checked
 * @param conversation if the plan has a workload, once that has been measured
 */
public record BenchResult(
    long at,
    String model,
    String commit,
    Map<String, String> conditions,
    int runs,
    StoredAnswers answers,
    List<Point> points,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Conversation conversation) {
  public boolean correct() {
    return answers.faults().isEmpty();
  }
}
