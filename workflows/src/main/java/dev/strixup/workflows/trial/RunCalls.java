package dev.strixup.workflows.trial;

import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.BenchPlan;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The activities of a {@link ClusterRun} itself. Its bring-ups make the changes. */
@ActivityInterface
public interface RunCalls {
  String CHECK = "check for changes";

  /** What an inspection of a whole plan has found. */
  record Checked(List<String> nodes, List<Plan.Entry> steps, InitialInspection inspection) {}

  /** Inspects the new state's steps for as long as they are satisfied. */
  @ActivityMethod(name = CHECK)
  Checked check(TrialSpec spec);

  /** The stage's plan, signed for this run's children. */
  @ActivityMethod(name = "prepare the plan")
  Plan plan(TrialSpec spec, TrialSpec.Stage stage);

  /** Whether the last good state's API answers. Returns true if that state has no API. */
  @ActivityMethod(name = "check that the model answers")
  boolean serving(TrialSpec spec);

  /** Whether the running server differs from the last good state's. */
  @ActivityMethod(name = "check which server runs")
  boolean replaced(TrialSpec spec);

  /** A short benchmark of what the stage serves. Null for a cluster that serves no model. */
  @ActivityMethod(name = "plan the benchmark")
  @Nullable BenchPlan benchPlan(TrialSpec spec, TrialSpec.Stage stage);

  /**
   * Writes the outcome into the cluster's record, and releases the lease.
   *
   * @return warnings, or the problem {@link Trial#SUPERSEDED}
   */
  @ActivityMethod(name = "record the outcome")
  List<StoredProblem> record(TrialSpec spec, TrialStatus status);
}
