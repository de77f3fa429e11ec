package dev.strixup.workflows;

import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Runs the calls of one pass concurrently, and cancels them all when the pass is no longer valid: a
 * node rebooted unexpectedly, the plan was edited, or the run was cancelled.
 */
final class CallGroup {
  private static final int SUMMARY_LENGTH = 160;

  /** A pass can continue without its initial inspection, so the attempts are limited. */
  private static final int MOST_SWEEPS = 3;

  private final RunState run;
  private final BooleanSupplier edited;
  private final List<CancellationScope> scopes = new ArrayList<>();
  private final Map<String, String> bundles = new HashMap<>();
  private int running;
  private boolean restarted;

  CallGroup(RunState run, BooleanSupplier edited) {
    this.run = run;
    this.edited = edited;
  }

  boolean interrupted() {
    return restarted || edited.getAsBoolean();
  }

  boolean idle() {
    return running == 0;
  }

  void start(Runnable task) {
    running++;
    CancellationScope scope =
        Workflow.newCancellationScope(() -> Async.procedure(() -> perform(task)));
    scopes.add(scope);
    scope.run();
  }

  /**
   * Waits until a task ends. If the pass is interrupted first, waits until all tasks have stopped.
   */
  void awaitOne() {
    int before = running;
    try {
      Workflow.await(() -> running < before || interrupted());
    } catch (CanceledFailure cancelled) {
      Workflow.newDetachedCancellationScope(() -> Workflow.await(this::idle)).run();
      throw cancelled;
    }
    if (interrupted()) {
      scopes.forEach(CancellationScope::cancel);
      Workflow.await(this::idle);
    }
    CancellationScope.throwCanceled();
  }

  void awaitAll() {
    while (!idle()) {
      awaitOne();
    }
  }

  /** Runs one activity, and records its changes and observations in the run's state. */
  StoredFinding call(String type, Call call) {
    CancellationScope.throwCanceled();
    Outcome outcome = execute(type, call);
    bundles.put(RunState.key(type, call.nodeName()), outcome.bundle());
    for (StoredChange change : outcome.made()) {
      boolean here = change.node().isEmpty();
      run.log(
          here ? call.nodeName() : change.node(), here ? type : change.step(), change.summary());
    }
    run.changes += ChangeCount.proven(run.unproven, type, call.nodeName(), outcome);
    if (run.sawBoot(call.nodeName(), outcome.bootId()) && call.verb() != Call.Verb.REBOOT) {
      restarted = true;
    }
    return outcome.verdict();
  }

  /**
   * Runs the initial inspection, and returns its findings by {@link RunState#key}. If it fails, the
   * steps' own calls will report the cause.
   */
  Map<String, StoredFinding> sweep() {
    try {
      String type = run.child ? InitialInspection.TYPE : InitialInspection.EARLIER_TYPE;
      return enter(invoke(type, Call.toAll(run), InitialInspection.class));
    } catch (ActivityFailure failure) {
      CancellationScope.throwCanceled();
      return Map.of();
    }
  }

  Map<String, StoredFinding> enter(InitialInspection inspection) {
    Map<String, StoredFinding> seen = new HashMap<>();
    for (InitialInspection.Inspected inspected : inspection.sights()) {
      restarted |= run.sawBoot(inspected.node(), inspected.outcome().bootId());
      run.changes +=
          ChangeCount.proven(run.unproven, inspected.step(), inspected.node(), inspected.outcome());
      String key = RunState.key(inspected.step(), inspected.node());
      seen.put(key, inspected.outcome().verdict());
      bundles.put(key, inspected.outcome().bundle());
    }
    return seen;
  }

  /** The revision of the bundle that last handled this step on this node. */
  String bundle(String step, String node) {
    return bundles.getOrDefault(RunState.key(step, node), "");
  }

  private void perform(Runnable task) {
    try {
      task.run();
    } catch (CanceledFailure calledOff) {
      // The next pass, if there is one, inspects again.
    } finally {
      running--;
    }
  }

  private static <R> R invoke(String type, Call call, Class<R> result) {
    String summary = call.summary();
    ActivityOptions options =
        ActivityOptions.newBuilder(Timeouts.OPTIONS)
            .setSummary(summary.substring(0, Math.min(summary.length(), SUMMARY_LENGTH)))
            .setRetryOptions(
                RetryOptions.newBuilder(Timeouts.OPTIONS.getRetryOptions())
                    .setMaximumAttempts(call.verb().sweeps() ? MOST_SWEEPS : 0)
                    .build())
            .setCancellationType(
                call.verb() == Call.Verb.APPLY
                    ? ActivityCancellationType.WAIT_CANCELLATION_COMPLETED
                    : ActivityCancellationType.TRY_CANCEL)
            .build();
    return Workflow.newUntypedActivityStub(options).execute(type, result, call);
  }

  private static Outcome execute(String type, Call call) {
    try {
      return invoke(type, call, Outcome.class);
    } catch (ActivityFailure failure) {
      CancellationScope.throwCanceled();
      StoredProblem problem = Failures.problem(call.nodeName(), type, failure);
      return new Outcome("", "", List.of(), new StoredFinding.NeedsOperator(List.of(problem)), 0);
    }
  }
}
