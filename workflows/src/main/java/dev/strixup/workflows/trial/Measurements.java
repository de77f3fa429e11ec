package dev.strixup.workflows.trial;

import dev.strixup.workflows.Failures;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.BenchWorkflow;
import dev.strixup.workflows.bench.Point;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.Workflow;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Proves an upgrade: the answers must have no new fault, and the model must not be much slower. */
final class Measurements {
  private final TrialState trial;
  private final Function<TrialSpec.Stage, @Nullable BenchPlan> plans;
  private final BooleanSupplier calledOff;
  private Optional<BenchResult> before = Optional.empty();

  Measurements(
      TrialState trial,
      Function<TrialSpec.Stage, @Nullable BenchPlan> plans,
      BooleanSupplier calledOff) {
    this.trial = trial;
    this.plans = plans;
    this.calledOff = calledOff;
  }

  /** Measures the old state. Returns the problems that prevented the measurement. */
  List<StoredProblem> takeBaseline() {
    return unlessCalledOff(
        () -> {
          before = measure(TrialSpec.Stage.BACK, "before the change");
          return List.of();
        });
  }

  /** Returns the problems of the new state. A state that is too slow is measured a second time. */
  List<StoredProblem> judge(int leastSpeed) {
    return unlessCalledOff(
        () -> {
          List<StoredProblem> problems = List.of();
          for (String when : List.of("after the change", "once more")) {
            Optional<BenchResult> after = measure(TrialSpec.Stage.ON_TRIAL, when);
            List<String> faults = after.map(this::newFaults).orElse(List.of());
            if (!faults.isEmpty()) {
              return List.of(wrong(faults));
            }
            problems =
                after.flatMap(now -> before.flatMap(then -> slow(then, now, leastSpeed))).stream()
                    .toList();
            if (problems.isEmpty()) {
              break;
            }
          }
          return problems;
        });
  }

  private Optional<BenchResult> measure(TrialSpec.Stage stage, String when) {
    BenchPlan plan = plans.apply(stage);
    if (plan == null) {
      return Optional.empty();
    }
    trial.log("measuring the model " + when);
    BenchResult result = new BenchWorkflow(plan).run(plan);
    trial.log(figures(result) + (result.correct() ? "" : "; wrong answers"));
    return Optional.of(result);
  }

  private List<StoredProblem> unlessCalledOff(Supplier<List<StoredProblem>> work) {
    try {
      return Interruptible.run(work, calledOff).orElse(List.of());
    } catch (ActivityFailure failed) {
      return List.of(Failures.problem(failed));
    }
  }

  /** The change is not to blame for a fault that the baseline had too. */
  private List<String> newFaults(BenchResult after) {
    List<String> all = after.answers().faults();
    List<String> fresh =
        before.map(then -> after.answers().faultsNotIn(then.answers())).orElse(all);
    if (fresh.containsAll(all)) {
      return fresh;
    }
    // Histories without the version marker rolled back for any fault.
    boolean excused = Workflow.getVersion("excuse-old-faults", Workflow.DEFAULT_VERSION, 1) == 1;
    if (excused && fresh.isEmpty()) {
      trial.log("the answers had the same faults before the change, so these do not count");
    }
    return excused ? fresh : all;
  }

  private static StoredProblem wrong(List<String> faults) {
    return new StoredProblem(
        "",
        TrialState.STEP,
        "The model's answers are wrong after the change",
        String.join("\n", faults),
        "Wait for a later version.");
  }

  private static Optional<StoredProblem> slow(BenchResult before, BenchResult after, int least) {
    Point then = before.points().get(0);
    Point now = after.points().get(0);
    double kept =
        100
            * Math.min(
                now.tokensPerSecond().mean() / then.tokensPerSecond().mean(),
                now.promptTokensPerSecond().mean() / then.promptTokensPerSecond().mean());
    if (kept >= least) {
      return Optional.empty();
    }
    // Histories without the version marker rolled back for a speed that other requests had lowered.
    if (now.disturbed()
        && Workflow.getVersion("ignore-disturbed", Workflow.DEFAULT_VERSION, 1) == 1) {
      return Optional.empty();
    }
    return Optional.of(
        new StoredProblem(
            "",
            TrialState.STEP,
            "The model has %d%% of its speed after the change, and must have %d%%"
                .formatted((int) kept, least),
            "Before: %s\nAfter: %s".formatted(figures(before), figures(after)),
            "Wait for a later version, or lower upgrade.least-speed in the cluster file."));
  }

  private static String figures(BenchResult result) {
    Point point = result.points().get(0);
    return String.format(
        Locale.ROOT,
        "%s %.1f and %s %.1f tokens/s%s",
        point.load().promptTest(),
        point.promptTokensPerSecond().mean(),
        point.load().outputTest(),
        point.tokensPerSecond().mean(),
        point.disturbed() ? ", beside other requests" : "");
  }
}
