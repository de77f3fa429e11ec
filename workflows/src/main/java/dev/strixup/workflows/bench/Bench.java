package dev.strixup.workflows.bench;

import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** One benchmark of one cluster. */
@WorkflowInterface
public interface Bench {
  String TYPE = "Bench";

  @WorkflowMethod(name = TYPE)
  BenchResult run(BenchPlan plan);

  @QueryMethod(description = "What has been measured so far")
  BenchResult progress();
}
