package dev.strixup.workflows.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The results of a benchmark, and the conditions that produced them.
 *
 * @param at the start time, in epoch milliseconds
 * @param answers the model's answers, which have no texts until they have been checked
 * @param conversation the result of the plan's workload; null if there is none or it is not yet
 *     measured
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
