package dev.strixup.runtime.runs;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.Bench;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Starts, reads and cancels a cluster's benchmark. Only one runs at a time. */
public final class Benches {
  /** A snapshot of the latest benchmark. Once it has ended, it has a result or a failure. */
  public record Look(
      String runId,
      List<Awaited> awaited,
      Optional<BenchResult> result,
      Optional<StoredProblem> failure) {}

  private final RunReader reader;
  private final RunList list;
  private final String cluster;

  Benches(RunReader reader, RunList list, String cluster) {
    this.reader = reader;
    this.list = list;
    this.cluster = cluster;
  }

  /** Starts a benchmark with an id like {@code attic/bench-3}. Returns false if one is running. */
  public boolean start(BenchPlan plan) {
    if (underWay()) {
      return false;
    }
    Signatures signatures = reader.signatures();
    Cluster measured = Json.read(plan.manifest(), Cluster.class);
    RunLabels labels = new RunLabels(RunKind.BENCH, plan.model(), "", "");
    int number = list.last().map(RunLine::number).orElse(0) + 1;
    list.add(
        List.of(
            new Launcher(reader.client(), signatures.taskQueue(), measured, labels)
                .start(Bench.TYPE, "bench-%d", number, plan.sealed(signatures.bench(plan)))));
    return true;
  }

  public boolean underWay() {
    return latest().filter(RunReader::open).isPresent();
  }

  /** Cancels the benchmark, and returns whether one was running. */
  public boolean cancel() {
    try {
      Optional<WorkflowExecutionDescription> open = latest().filter(RunReader::open);
      open.ifPresent(run -> stub(run).terminate("Cancelled"));
      return open.isPresent();
    } catch (WorkflowNotFoundException endedMeanwhile) {
      return false;
    }
  }

  public Look look() {
    WorkflowExecutionDescription run = latest().orElseThrow();
    String runId = run.getExecution().getRunId();
    if (RunReader.open(run)) {
      return new Look(runId, RunReader.awaited(run), Optional.empty(), Optional.empty());
    }
    try {
      return new Look(
          runId, List.of(), Optional.of(stub(run).getResult(BenchResult.class)), Optional.empty());
    } catch (WorkflowFailedException failed) {
      StoredProblem problem =
          ExceptionUtils.getRootCause(failed) instanceof ApplicationFailure cause
                  && cause.getDetails().getSize() > 0
              ? cause.getDetails().get(StoredProblem.class)
              : new StoredProblem("", "", "The benchmark was cancelled", "", "");
      return new Look(runId, List.of(), Optional.empty(), Optional.of(problem));
    }
  }

  /** In strixup 0.1.0, all of a cluster's benchmarks had the same workflow id. */
  private Optional<WorkflowExecutionDescription> latest() {
    return list.last().map(reader::find).orElseGet(() -> reader.describe(cluster + ":bench", ""));
  }

  private WorkflowStub stub(WorkflowExecutionDescription run) {
    return Runs.stub(reader.client(), run.getExecution());
  }
}
