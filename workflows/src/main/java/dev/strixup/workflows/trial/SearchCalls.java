package dev.strixup.workflows.trial;

import dev.strixup.workflows.Plan;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.tune.Candidate;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The activities of a search. One that fails for good has a {@code StoredProblem} as details. */
@ActivityInterface
public interface SearchCalls {
  @ActivityMethod(name = "list the candidates")
  List<Candidate> variants(TrialSpec spec, Candidate from);

  /** Each round has a number of its own, so that its server is started anew. */
  @ActivityMethod(name = "prepare the candidate")
  Plan candidatePlan(TrialSpec spec, Candidate candidate, int round);

  /** Nothing if the server does not answer, and {@code patiently} is false. */
  @ActivityMethod(name = "plan the candidate's benchmark")
  @Nullable BenchPlan candidateBenchPlan(
      TrialSpec spec, Candidate candidate, int set, boolean patiently);
}
