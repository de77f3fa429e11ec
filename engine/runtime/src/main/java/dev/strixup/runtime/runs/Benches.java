package dev.strixup.runtime.runs;

import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.bench.Bench;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Starts, reads and cancels a cluster's benchmark. It has one at a time. */
public record Benches(WorkflowClient client, Signatures signatures, String cluster) {
  /** A look at the latest benchmark. Once it has ended, it has a result or a failure. */
  public record Look(
      String runId,
      List<Awaited> awaited,
      Optional<BenchResult> result,
      Optional<StoredProblem> failure) {}

  /** Does nothing if one is under way. */
  public void start(BenchPlan plan) {
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(Bench.id(cluster))
            .setTaskQueue(signatures.taskQueue())
            .setWorkflowTaskTimeout(Timeouts.DECISION)
            .setStaticSummary("bench " + cluster + ": " + plan.model())
            .build();
    try {
      client.newUntypedWorkflowStub(Bench.TYPE, options).start(plan.sealed(signatures.bench(plan)));
    } catch (WorkflowExecutionAlreadyStarted joined) {
      // The caller follows that one.
    }
  }

  public boolean underWay() {
    try {
      return RunReader.open(stub().describe());
    } catch (WorkflowNotFoundException none) {
      return false;
    }
  }

  /** Tells whether one was under way. */
  public boolean cancel() {
    try {
      boolean open = underWay();
      if (open) {
        stub().terminate("Cancelled");
      }
      return open;
    } catch (WorkflowNotFoundException endedMeanwhile) {
      return false;
    }
  }

  public Look look() {
    WorkflowExecutionDescription run = stub().describe();
    WorkflowStub stub = Runs.stub(client, run.getExecution());
    String runId = run.getExecution().getRunId();
    if (RunReader.open(run)) {
      return new Look(runId, RunReader.awaited(run), Optional.empty(), Optional.empty());
    }
    try {
      return new Look(
          runId, List.of(), Optional.of(stub.getResult(BenchResult.class)), Optional.empty());
    } catch (WorkflowFailedException failed) {
      StoredProblem problem =
          ExceptionUtils.getRootCause(failed) instanceof ApplicationFailure cause
                  && cause.getDetails().getSize() > 0
              ? cause.getDetails().get(StoredProblem.class)
              : new StoredProblem("", "", "The benchmark was cancelled", "", "");
      return new Look(runId, List.of(), Optional.empty(), Optional.of(problem));
    }
  }

  private WorkflowStub stub() {
    return client.newUntypedWorkflowStub(Bench.id(cluster));
  }
}
