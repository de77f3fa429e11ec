package dev.strixup.workflows.trial;

import dev.strixup.workflows.Plan;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.tune.Candidate;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The activities of a search. An activity that fails permanently has a {@code StoredProblem} as
 * details.
 */
@ActivityInterface
public interface SearchCalls {
  @ActivityMethod(name = "list the candidates")
  List<Candidate> variants(TrialSpec spec, Candidate from);

  /** Each round has its own number, so that the server restarts for each. */
  @ActivityMethod(name = "prepare the candidate")
  Plan candidatePlan(TrialSpec spec, Candidate candidate, int round);

  /** Returns null if the server does not answer and {@code patiently} is false. */
  @ActivityMethod(name = "plan the candidate's benchmark")
  @Nullable BenchPlan candidateBenchPlan(
      TrialSpec spec, Candidate candidate, int set, boolean patiently);
}
