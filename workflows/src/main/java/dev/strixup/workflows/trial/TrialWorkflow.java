package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.UiDetails;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tries the new state, and goes back if that fails. It names no step, and undoes nothing. */
public final class TrialWorkflow implements Trial {
  private static final Duration ORDER_DEADLINE = Duration.ofMinutes(1);

  private final TrialState trial =
      new TrialState(CancellationScope.current().getCancellationRequest());
  private final TrialCalls calls = Workflow.newActivityStub(TrialCalls.class, Timeouts.OPTIONS);
  private final Children children;

  @WorkflowInit
  public TrialWorkflow(String cluster) {
    children = new Children(cluster, trial, calls);
  }

  @Override
  public TrialStatus run(String cluster) {
    if (!Workflow.await(ORDER_DEADLINE, () -> trial.order.isPresent())) {
      throw ApplicationFailure.newNonRetryableFailure("No order was handed over", "NoOrder");
    }
    // A trial that is cancelled still has to go back.
    Workflow.newDetachedCancellationScope(this::settle).run();
    if (trial.proven) {
      trial.enter(Status.State.DONE);
      Workflow.setCurrentDetails(UiDetails.done(status().own()));
      return status();
    }
    trial.enter(trial.cancelled() ? Status.State.CANCELLED : Status.State.DONE);
    Workflow.setCurrentDetails(restoredNote() + UiDetails.problems(trial.causes));
    CancellationScope.throwCanceled();
    throw ApplicationFailure.newNonRetryableFailure(trial.causes.get(0).headline(), "Restored");
  }

  private void settle() {
    boolean givenUp = false;
    while (true) {
      if (!givenUp || trial.edited) {
        tryNext();
      }
      if (trial.proven) {
        return;
      }
      List<StoredProblem> stuck = givenUp || mustGoBack() ? goBack() : List.of();
      boolean decided = trial.cancelled() || trial.order().retreat() == TrialSpec.Retreat.ALWAYS;
      givenUp = decided && !stuck.isEmpty();
      if (trial.edited && !trial.cancelled()) {
        continue;
      }
      if (trial.left() || (decided && stuck.isEmpty()) || !park(stuck)) {
        return;
      }
    }
  }

  private void tryNext() {
    trial.edited = false;
    trial.refuted = false;
    noteRestored(false);
    Integer leastSpeed = trial.order().leastSpeed();
    Measurements measurements = new Measurements(trial, calls, this::calledOff);
    trial.causes = List.of();
    if (leastSpeed != null && !passes(measurements::takeBaseline)) {
      return;
    }
    trial.proven =
        (leastSpeed == null
                || (passes(() -> bringUp(TrialSpec.Stage.ON_TRIAL))
                    && passes(() -> measurements.judge(leastSpeed))))
            && passes(() -> bringUp(TrialSpec.Stage.NEXT));
    // What fails before the new state has run, such as a download, says nothing of that state.
    trial.refuted = leastSpeed != null && !trial.causes.isEmpty() && (trial.hasRun() || !serving());
  }

  private boolean passes(Supplier<List<StoredProblem>> part) {
    trial.causes = calledOff() ? List.of() : part.get();
    return trial.causes.isEmpty() && !calledOff();
  }

  private boolean calledOff() {
    return trial.cancelled() || trial.edited;
  }

  private List<StoredProblem> bringUp(TrialSpec.Stage stage) {
    return children.bringUp(stage, this::calledOff);
  }

  private boolean mustGoBack() {
    return !superseded()
        && switch (trial.order().retreat()) {
          case NEVER -> false;
          case IF_DOWN -> trial.displaced || !serving();
          case ALWAYS -> true;
        };
  }

  private boolean serving() {
    try {
      return calls.serving(trial.order());
    } catch (ActivityFailure refused) {
      return false;
    }
  }

  private boolean superseded() {
    return trial.cancelled() ? trial.left() : trial.edited;
  }

  /** Gives what kept the last good state from coming back. */
  private List<StoredProblem> goBack() {
    trial.causes.forEach(cause -> trial.log("failed: " + cause.headline()));
    List<StoredProblem> stuck = children.bringUp(TrialSpec.Stage.BACK, this::superseded);
    if (stuck.isEmpty() && !superseded()) {
      trial.displaced = false;
      noteRestored(true);
    }
    return stuck.stream()
        .map(
            it ->
                new StoredProblem(
                    it.node(),
                    it.step(),
                    "Going back failed too: " + it.problem(),
                    it.evidence(),
                    it.remedy()))
        .toList();
  }

  private void noteRestored(boolean restored) {
    if (trial.restored != restored) {
      trial.restored = restored;
      Labels.update(Map.of(Labels.OUTCOME, restored ? RESTORED : ""));
    }
  }

  private String restoredNote() {
    return trial.restored ? "**Restored**: the last good state is back, and proven.\n\n" : "";
  }

  /** Tells whether the trial is to go on. */
  private boolean park(List<StoredProblem> stuck) {
    boolean cancelledBefore = trial.cancelled();
    trial.outstanding = Stream.concat(trial.causes.stream(), stuck.stream()).toList();
    trial.enter(Status.State.PARKED);
    Workflow.setCurrentDetails(restoredNote() + UiDetails.parked(trial.outstanding));
    Workflow.upsertMemo(Map.of(BringUp.PARKED_ON, trial.outstanding.get(0).headline()));
    Workflow.await(() -> !trial.parked() || trial.left() || trial.cancelled() != cancelledBefore);
    if (trial.parked()) {
      return false;
    }
    Workflow.upsertMemo(Map.of(BringUp.PARKED_ON, ""));
    return true;
  }

  @Override
  public void submit(TrialSpec order) {
    trial.edited |= trial.order.filter(last -> !last.digest().equals(order.digest())).isPresent();
    trial.order = Optional.of(order);
    resume();
  }

  @Override
  public void label(Map<String, String> labels) {
    Labels.update(labels);
  }

  @Override
  public void resume() {
    if (trial.parked()) {
      trial.enter(Status.State.RUNNING);
    }
  }

  @Override
  public void leave() {
    trial.leave = true;
  }

  @Override
  public void childParked(List<StoredProblem> outstanding) {
    trial.childParkedOn = outstanding;
  }

  @Override
  public TrialStatus status() {
    return trial.status();
  }
}
