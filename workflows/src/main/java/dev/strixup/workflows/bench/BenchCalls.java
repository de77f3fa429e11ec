package dev.strixup.workflows.bench;

import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;

/**
 * The activities of a benchmark. An activity that fails permanently has a {@code StoredProblem} as
 * details.
 */
@ActivityInterface
public interface BenchCalls {
  /**
   * Checks the answers. Also tests the model's abilities, if the plan has a workload or belongs to
   * a run.
   */
  @ActivityMethod(name = "bench-answers")
  StoredAnswers answers(BenchPlan plan);

  @ActivityMethod(name = "bench-point")
  Point point(BenchPlan plan, int index);

  /** Measures the plan's workload. The plan must have one. */
  @ActivityMethod(name = "bench-conversation")
  Conversation conversation(BenchPlan plan);

  @ActivityMethod(name = "bench-keep")
  void keep(BenchPlan plan, BenchResult result);
}
