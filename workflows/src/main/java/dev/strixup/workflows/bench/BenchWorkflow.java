package dev.strixup.workflows.bench;

import dev.strixup.workflows.Timeouts;
import io.temporal.activity.ActivityOptions;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks the answers, then measures one point at a time, so that an interruption loses only one.
 */
public final class BenchWorkflow implements Bench {
  private final BenchPlan plan;
  private final long at = Workflow.currentTimeMillis();
  private final List<Point> points = new ArrayList<>();
  private StoredAnswers answers = new StoredAnswers(Map.of(), List.of());
  private @Nullable Conversation conversation;

  @WorkflowInit
  public BenchWorkflow(BenchPlan plan) {
    this.plan = plan;
  }

  @Override
  public BenchResult run(BenchPlan given) {
    answers = calls("check the answers").answers(plan);
    for (int index = 0; index < plan.loads().size(); index++) {
      points.add(calls(plan.loads().get(index).summary()).point(plan, index));
    }
    if (plan.workload() != null) {
      conversation = calls(plan.workload().summary()).conversation(plan);
    }
    calls("keep the result").keep(plan, progress());
    return progress();
  }

  @Override
  public BenchResult progress() {
    return new BenchResult(
        at,
        plan.model(),
        plan.commit(),
        plan.conditions(),
        plan.runs(),
        answers,
        List.copyOf(points),
        conversation);
  }

  private static BenchCalls calls(String summary) {
    return Workflow.newActivityStub(
        BenchCalls.class, ActivityOptions.newBuilder(Timeouts.OPTIONS).setSummary(summary).build());
  }
}
