package dev.strixup.workflows.trial;

import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Failures;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.UiDetails;
import dev.strixup.workflows.bench.BenchPlan;
import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.ChildWorkflowStub;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries the new state, and restores the last good one if that fails. It names no step. */
abstract class TrialWorkflow implements Trial {
  static final StoredProblem ENDED_FROM_OUTSIDE =
      new StoredProblem(
          "", TrialState.STEP, "The bring-up was stopped from outside the run", "", "");

  private static final Duration SPEC_DEADLINE = Duration.ofMinutes(1);

  /** What the trial does next. */
  private enum Phase {
    TRY,
    RESTORE,
    PARK,
    FINISH,
    ENDED
  }

  final TrialState trial = new TrialState(CancellationScope.current().getCancellationRequest());

  /** The problems that prevented restoring the last good state. */
  private List<StoredProblem> stuck = List.of();

  /**
   * Whether the API answered when the trial began. This is checked only when a decision needs it.
   */
  private boolean served;

  /** Runs one bring-up. Returns the problems that stopped it, or none if it was cancelled. */
  abstract List<StoredProblem> bringUp(TrialSpec.Stage stage, BooleanSupplier calledOff);

  abstract boolean askIfServing();

  abstract @Nullable BenchPlan benchPlan(TrialSpec.Stage stage);

  /** Records the status that the trial is about to show. Returns any problems in recording it. */
  abstract List<StoredProblem> record(TrialStatus status);

  /** Tries other settings before the new state is brought up. Returns any problems. */
  List<StoredProblem> search() {
    return List.of();
  }

  boolean alreadyReached() {
    return false;
  }

  /** Whether the old server is gone, although the trial's events show no such change. */
  boolean replacedUnseen() {
    return false;
  }

  final void perform() {
    if (!Workflow.await(SPEC_DEADLINE, () -> trial.spec.isPresent())) {
      throw ApplicationFailure.newNonRetryableFailure(
          "The command ended before it had handed over the settings", "NoSettings");
    }
    // A trial that is cancelled may still have to restore the last good state.
    Workflow.newDetachedCancellationScope(this::runPhases).run();
  }

  private void runPhases() {
    Phase phase = Phase.TRY;
    while (phase != Phase.ENDED) {
      phase =
          switch (phase) {
            case TRY -> tryNewState();
            case RESTORE -> restore();
            case PARK -> park();
            case FINISH, ENDED -> finish();
          };
    }
  }

  private Phase tryNewState() {
    trial.beginAttempt();
    noteRestored(false);
    stuck = List.of();
    trial.proven = alreadyReached() || prove();
    if (trial.proven || trial.superseded()) {
      return Phase.FINISH;
    }
    // A failure before the new state has run, such as a failed download, says nothing about that
    // state.
    trial.refuted = trial.tested && !trial.causes.isEmpty() && (trial.hasRun() || !serving());
    return mustRestore() ? Phase.RESTORE : afterFailure();
  }

  private boolean prove() {
    served |=
        trial.spec().retreat() == TrialSpec.Retreat.IF_CANCELLED && (trial.displaced || serving());
    Integer leastSpeed = trial.spec().leastSpeed();
    if (leastSpeed != null) {
      Measurements measurements = new Measurements(trial, this::benchPlan, trial::calledOff);
      trial.tested = passes(measurements::takeBaseline);
      if (!(trial.tested
          && passes(() -> run(TrialSpec.Stage.ON_TRIAL, trial::calledOff))
          && passes(() -> measurements.judge(leastSpeed)))) {
        return false;
      }
    }
    return passes(this::search) && passes(() -> run(TrialSpec.Stage.NEXT, trial::calledOff));
  }

  private boolean passes(Supplier<List<StoredProblem>> part) {
    trial.causes = trial.calledOff() ? List.of() : part.get();
    return trial.causes.isEmpty() && !trial.calledOff();
  }

  private boolean mustRestore() {
    return !trial.overruled()
        && switch (trial.spec().retreat()) {
          case NEVER, FAIL -> false;
          case IF_CANCELLED -> trial.cancelled() && served && (trial.displaced || !serving());
          case IF_DOWN -> trial.displaced || !serving() || replacedUnseen();
          case ALWAYS -> true;
        };
  }

  private Phase restore() {
    trial.causes.forEach(cause -> trial.log("failed: " + cause.headline()));
    List<StoredProblem> problems = run(TrialSpec.Stage.BACK, trial::overruled);
    if (problems.stream().anyMatch(TrialState::saysSuperseded)) {
      trial.causes = problems;
      return Phase.FINISH;
    }
    if (problems.isEmpty() && !trial.overruled()) {
      trial.displaced = false;
      noteRestored(true);
    }
    stuck = problems.stream().map(it -> it.prefixed("The rollback also failed: ")).toList();
    return afterFailure();
  }

  private Phase afterFailure() {
    if (trial.hasEditToTry()) {
      return Phase.TRY;
    }
    return trial.left() || (givenUp() && stuck.isEmpty()) ? Phase.FINISH : Phase.PARK;
  }

  /** Whether the new state will not be tried again. */
  private boolean givenUp() {
    return trial.cancelled() || trial.spec().retreat().isFinal();
  }

  private Phase park() {
    boolean cancelledBefore = trial.cancelled();
    trial.outstanding = Stream.concat(trial.causes.stream(), stuck.stream()).toList();
    if (!recordAs(Status.State.PARKED)) {
      return Phase.FINISH;
    }
    if (trial.hasEditToTry()) {
      return Phase.TRY;
    }
    trial.enter(Status.State.PARKED);
    Workflow.setCurrentDetails(restoredNote() + UiDetails.parked(trial.outstanding));
    Workflow.upsertMemo(Map.of(BringUp.PARKED_ON, trial.outstanding.get(0).headline()));
    Workflow.await(() -> !trial.parked() || trial.left() || trial.cancelled() != cancelledBefore);
    if (trial.parked()) {
      return Phase.FINISH;
    }
    Workflow.upsertMemo(Map.of(BringUp.PARKED_ON, ""));
    return givenUp() && !stuck.isEmpty() && !trial.edited ? Phase.RESTORE : Phase.TRY;
  }

  private Phase finish() {
    if (!trial.superseded() && recordAs(trial.endState()) && trial.hasEditToTry()) {
      return Phase.TRY;
    }
    trial.enter(trial.endState());
    return Phase.ENDED;
  }

  /** Writes the record first, so that a command which sees the new state also finds it there. */
  private boolean recordAs(Status.State state) {
    List<StoredProblem> problems = record(trial.statusAs(state));
    if (problems.stream().anyMatch(TrialState::saysSuperseded)) {
      trial.proven = false;
      trial.causes = problems;
      return false;
    }
    trial.recordWarnings = problems;
    return true;
  }

  /** Returns the result of a trial that has ended, or throws its failure. */
  final TrialStatus result() {
    if (trial.proven) {
      Workflow.setCurrentDetails(UiDetails.done(status().own()));
      return status();
    }
    Workflow.setCurrentDetails(restoredNote() + UiDetails.problems(trial.causes));
    throw Failures.of(trial.causes.get(0), trial.restored ? "Restored" : "Failed");
  }

  private List<StoredProblem> run(TrialSpec.Stage stage, BooleanSupplier calledOff) {
    trial.log(stage.words());
    return bringUp(stage, calledOff);
  }

  /** Returns once the child has started. */
  final Promise<Status> startChild(String id, String summary, RunState input) {
    ChildWorkflowStub stub =
        Workflow.newUntypedChildWorkflowStub(
            BringUp.TYPE,
            ChildWorkflowOptions.newBuilder()
                .setWorkflowId(id)
                .setWorkflowTaskTimeout(Timeouts.DECISION)
                .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
                .setStaticSummary(summary)
                .build());
    trial.childId = id;
    Promise<Status> result = stub.executeAsync(Status.class, input);
    trial.child = stub.getExecution().get().getRunId();
    return result;
  }

  private boolean serving() {
    try {
      return askIfServing();
    } catch (ActivityFailure refused) {
      return false;
    }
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

  @Override
  public void submit(TrialSpec spec) {
    trial.edited |= trial.spec.filter(last -> !last.digest().equals(spec.digest())).isPresent();
    trial.spec = Optional.of(spec);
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
  public TrialStatus status() {
    return trial.status();
  }
}
