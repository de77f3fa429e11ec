package dev.strixup.workflows;

import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.workflow.Promise;
import io.temporal.workflow.SignalExternalWorkflowException;
import io.temporal.workflow.TimerOptions;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes passes over the plan until one finds every step satisfied and has changed nothing. */
public final class BringUpWorkflow implements BringUp {
  private static final Duration PLAN_DEADLINE = Duration.ofMinutes(1);
  private static final int MOST_CONFIRMATIONS = 3;

  private final RunState run;
  private final StatusTracker tracker;
  private Optional<Plan> submitted = Optional.empty();
  private boolean resumed;

  @WorkflowInit
  public BringUpWorkflow(RunState run) {
    this.run = run;
    tracker = new StatusTracker(run);
  }

  /** The status of a bring-up whose first inspection has found every step satisfied. */
  public static Optional<Status> ifSatisfied(
      List<String> nodes, List<Plan.Entry> steps, InitialInspection inspection) {
    RunState run = RunState.ofChild(new Plan(nodes, steps, "", "", ""));
    run.beginPass();
    StatusTracker tracker = new StatusTracker(run);
    CallGroup calls = new CallGroup(run, () -> false);
    Pass pass = new Pass(run, tracker, calls);
    pass.enterSatisfied(calls.enter(inspection));
    return pass.satisfied() ? Optional.of(tracker.status()) : Optional.empty();
  }

  @Override
  public Status run(RunState carried) {
    if (run.pass == 0) {
      run.enter(Status.State.RUNNING);
      run.startedAt = run.since;
      if (!run.child) {
        awaitPlan();
      }
      beginPass();
    }
    try {
      return makePasses();
    } catch (CanceledFailure | ApplicationFailure stopped) {
      if (run.child) {
        Workflow.newDetachedCancellationScope(() -> tellParent(STOPPED, status())).run();
      }
      throw stopped;
    }
  }

  private void awaitPlan() {
    // A child has no deadline: its parent always submits the plan eventually, even after the
    // controller reboots.
    Promise<Void> deadline =
        Workflow.getInfo().getParentWorkflowId().isPresent()
            ? Workflow.newPromise()
            : Workflow.newTimer(
                PLAN_DEADLINE,
                TimerOptions.newBuilder().setSummary("deadline for the plan").build());
    Workflow.await(() -> edited() || deadline.isCompleted());
    if (!edited()) {
      throw ApplicationFailure.newNonRetryableFailure("No plan was handed over", "NoPlan");
    }
  }

  private Status makePasses() {
    while (true) {
      Workflow.setCurrentDetails(UiDetails.running(run));
      CallGroup calls = new CallGroup(run, this::edited);
      Pass pass = new Pass(run, tracker, calls);
      if (!pass.run() && !calls.interrupted()) {
        Workflow.continueAsNew(run);
      }
      List<StoredProblem> outstanding;
      if (calls.interrupted()) {
        outstanding = List.of();
      } else if (!pass.satisfied()) {
        outstanding = settle(calls);
      } else if (!needsConfirmation()) {
        run.enter(Status.State.DONE);
        Workflow.setCurrentDetails(UiDetails.done(status()));
        return status();
      } else if (run.confirmations < MOST_CONFIRMATIONS) {
        run.beginConfirmation();
        continue;
      } else {
        outstanding = run.changed.values().stream().map(BringUpWorkflow::undoneAgain).toList();
      }
      if (!outstanding.isEmpty() && !calls.interrupted()) {
        park(outstanding);
      }
      beginPass();
    }
  }

  /**
   * A change can undo what another step had found satisfied, such as a server's proof. Histories
   * without the version marker ended without a confirmation pass.
   */
  private boolean needsConfirmation() {
    return !run.changed.isEmpty()
        && !run.plan.steps().stream().allMatch(Plan.Entry::oneOff)
        && Workflow.getVersion("confirm-changes", Workflow.DEFAULT_VERSION, 1) == 1;
  }

  private static StoredProblem undoneAgain(StoredChange change) {
    return new StoredProblem(
        change.node(),
        change.step(),
        "The run still had to make changes after "
            + MOST_CONFIRMATIONS
            + " passes to confirm its result",
        change.summary(),
        "Another step, or something on the node, keeps undoing this change. strixup history shows the order of the changes.");
  }

  /** Performs the reboots that the pass requested. Returns the problems that need a person. */
  private List<StoredProblem> settle(CallGroup calls) {
    Reboots reboots = new Reboots(run, calls);
    List<StoredProblem> problems = run.problems();
    if (!run.all(StoredFinding.NeedsReboot.class).isEmpty()
        && (problems.isEmpty() || rebootsRegardless())) {
      return reboots.perform();
    }
    // A step may have failed only because another node went down while it ran.
    reboots.lookForUnplanned();
    return problems;
  }

  /**
   * A run that is certain to park does not reboot. A step whose problem a reboot may fix must be
   * ordered after the step that requests the reboot. Histories without the version marker did
   * reboot.
   */
  private static boolean rebootsRegardless() {
    return Workflow.getVersion("park-before-reboot", Workflow.DEFAULT_VERSION, 1) != 1;
  }

  private void park(List<StoredProblem> outstanding) {
    // A resume that arrived during the pass may follow a fix that the pass did not see.
    if (!resumed) {
      run.outstanding = outstanding;
      run.enter(Status.State.PARKED);
      if (run.child) {
        Workflow.setCurrentDetails(UiDetails.problems(outstanding));
        throw Failures.of(outstanding.get(0), "Failed");
      }
      Workflow.setCurrentDetails(UiDetails.parked(outstanding));
      noteParkedOn(outstanding.get(0).headline());
      tellParent(CHILD_PARKED, outstanding);
      Workflow.await(() -> run.state != Status.State.PARKED);
      noteParkedOn("");
      run.rebooted.clear();
    }
  }

  private static void tellParent(String signal, Object content) {
    try {
      Workflow.getInfo()
          .getParentWorkflowId()
          .map(Workflow::newUntypedExternalWorkflowStub)
          .ifPresent(parent -> parent.signal(signal, content));
    } catch (SignalExternalWorkflowException parentGone) {
      // The parent has ended, which cancels this run.
    }
  }

  private static void noteParkedOn(String problem) {
    if (Workflow.getVersion("parked-on", Workflow.DEFAULT_VERSION, 1) == 1) {
      Workflow.upsertMemo(Map.of(PARKED_ON, problem));
    }
  }

  private void beginPass() {
    if (edited()) {
      run.follow(submitted.orElseThrow());
      run.rebooted.clear();
    }
    submitted = Optional.empty();
    resumed = false;
    run.beginPass();
    tracker.clear();
  }

  private boolean edited() {
    return submitted.filter(plan -> !plan.equals(run.plan)).isPresent();
  }

  @Override
  public void submit(Plan plan) {
    submitted = Optional.of(plan);
    wake();
  }

  @Override
  public void resume() {
    resumed = true;
    wake();
  }

  @Override
  public void label(Map<String, String> labels) {
    Labels.update(labels);
  }

  private void wake() {
    if (run.state == Status.State.PARKED) {
      run.outstanding = List.of();
      run.enter(Status.State.RUNNING);
    }
  }

  @Override
  public Status status() {
    return tracker.status();
  }

  @Override
  public String manifest() {
    return run.plan.manifest();
  }
}
