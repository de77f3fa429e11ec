package dev.strixup.workflows.trial;

import dev.strixup.workflows.Failures;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.bench.BenchPlan;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finishes the trials that strixup 0.1.0 left open, and replays those that it ended. */
public final class EarlierTrialWorkflow extends TrialWorkflow implements EarlierTrial {
  private final EarlierTrialCalls calls =
      Workflow.newActivityStub(EarlierTrialCalls.class, Timeouts.OPTIONS);
  private List<StoredProblem> childParkedOn = List.of();
  private String cluster = "";

  @Override
  public TrialStatus run(String cluster) {
    this.cluster = cluster;
    perform();
    if (!trial.proven) {
      CancellationScope.throwCanceled();
    }
    return result();
  }

  /** A child of strixup 0.1.0 parks on a problem and would never end, so it is cancelled. */
  @Override
  List<StoredProblem> bringUp(TrialSpec.Stage stage, BooleanSupplier calledOff) {
    Promise<Status> result = start(stage);
    List<StoredProblem> problems = new ArrayList<>();
    try {
      calls.handOver(trial.spec(), stage, trial.child);
      Workflow.await(
          () -> result.isCompleted() || !childParkedOn.isEmpty() || calledOff.getAsBoolean());
    } catch (ActivityFailure refused) {
      problems.add(Failures.problem(refused));
    }
    problems.addAll(childParkedOn);
    if (!result.isCompleted()) {
      calls.cancelBringUp();
    }
    if (result.getFailure() == null) {
      trial.absorb(result.get());
      return List.of();
    }
    trial.absorb(calls.lastStatus(trial.child));
    return problems.isEmpty() && !calledOff.getAsBoolean() ? List.of(ENDED_FROM_OUTSIDE) : problems;
  }

  /**
   * A run that started at the same moment as the trial holds the child's id, so it is cancelled.
   */
  private Promise<Status> start(TrialSpec.Stage stage) {
    while (true) {
      childParkedOn = List.of();
      try {
        return startChild(cluster, stage.words(), new RunState());
      } catch (ChildWorkflowFailure idTaken) {
        calls.cancelBringUp();
        Workflow.sleep(Duration.ofSeconds(1));
      }
    }
  }

  @Override
  boolean askIfServing() {
    return calls.serving(trial.spec());
  }

  @Override
  @Nullable BenchPlan benchPlan(TrialSpec.Stage stage) {
    return calls.benchPlan(trial.spec(), stage);
  }

  /**
   * Records nothing. The trial's outcome is read from its history when the cluster's record is
   * first written.
   */
  @Override
  List<StoredProblem> record(TrialStatus status) {
    return List.of();
  }

  @Override
  public void childParked(List<StoredProblem> outstanding) {
    childParkedOn = outstanding;
  }
}
