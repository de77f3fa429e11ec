package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUpWorkflow;
import dev.strixup.workflows.Failures;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.tune.SearchSpec;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Workflow;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A run: a trial whose bring-ups are its children, and whose outcome is kept on the nodes. */
public final class RunWorkflow extends TrialWorkflow implements ClusterRun {
  private final RunCalls calls = Workflow.newActivityStub(RunCalls.class, Timeouts.OPTIONS);
  private int children;
  private Optional<Status> stopped = Optional.empty();

  @Override
  public TrialStatus run() {
    perform();
    // A run that had failed before it was cancelled shows as failed, with its cause.
    if (!trial.proven && trial.causes.isEmpty()) {
      CancellationScope.throwCanceled();
    }
    return result();
  }

  /** A cluster with nothing to change costs one activity, and no child. */
  @Override
  boolean alreadyReached() {
    if (!trial.spec().recorded() || children > 0) {
      return false;
    }
    try {
      RunCalls.Checked checked = calls.check(trial.spec());
      Optional<Status> status =
          BringUpWorkflow.ifSatisfied(checked.nodes(), checked.steps(), checked.inspection());
      status.ifPresent(trial::absorb);
      return status.isPresent();
    } catch (ActivityFailure leftToTheBringUp) {
      return false;
    }
  }

  @Override
  List<StoredProblem> bringUp(TrialSpec.Stage stage, BooleanSupplier calledOff) {
    Plan plan;
    try {
      plan = calls.plan(trial.spec(), stage);
    } catch (ActivityFailure refused) {
      return List.of(Failures.problem(refused));
    }
    return runChild(plan, stage.word(), stage.words(), calledOff);
  }

  @Override
  List<StoredProblem> search() {
    SearchSpec search = trial.spec().search();
    return search == null ? List.of() : SearchRounds.search(trial, search, this::runChild);
  }

  private List<StoredProblem> runChild(
      Plan plan, String word, String summary, BooleanSupplier calledOff) {
    String id = Workflow.getInfo().getWorkflowId() + "/" + ++children + "-" + word;
    stopped = Optional.empty();
    CompletablePromise<Status> result = Workflow.newPromise();
    CancellationScope child =
        Workflow.newCancellationScope(
            () -> result.completeFrom(startChild(id, summary, RunState.ofChild(plan))));
    child.run();
    Workflow.await(() -> result.isCompleted() || calledOff.getAsBoolean());
    child.cancel();
    if (result.getFailure() == null) {
      trial.absorb(result.get());
      return List.of();
    }
    Status last = stopped.orElse(Status.unknown(Workflow.currentTimeMillis()));
    trial.absorb(last);
    if (last.state() == Status.State.PARKED) {
      return last.outstanding();
    }
    return calledOff.getAsBoolean() ? List.of() : List.of(ENDED_FROM_OUTSIDE);
  }

  @Override
  boolean askIfServing() {
    return calls.serving(trial.spec());
  }

  /**
   * Checks the running server directly. Another run may have replaced it, or the result of the
   * change may have been lost with its pass. A server that produces nonsense still answers, so an
   * answer alone proves nothing.
   */
  @Override
  boolean replacedUnseen() {
    try {
      return trial.reachedServer() && calls.replaced(trial.spec());
    } catch (ActivityFailure refused) {
      return true;
    }
  }

  @Override
  @Nullable BenchPlan benchPlan(TrialSpec.Stage stage) {
    return calls.benchPlan(trial.spec(), stage);
  }

  @Override
  List<StoredProblem> record(TrialStatus status) {
    try {
      return children == 0 ? List.of() : calls.record(trial.spec(), status);
    } catch (ActivityFailure refused) {
      return List.of(Failures.problem(refused));
    }
  }

  @Override
  public void bringUpStopped(Status status) {
    stopped = Optional.of(status);
  }
}
