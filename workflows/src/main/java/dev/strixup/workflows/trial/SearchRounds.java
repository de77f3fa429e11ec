package dev.strixup.workflows.trial;

import static java.util.Objects.requireNonNull;

import dev.strixup.workflows.Failures;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.bench.BenchCalls;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.StoredAnswers;
import dev.strixup.workflows.tune.Candidate;
import dev.strixup.workflows.tune.Ranking;
import dev.strixup.workflows.tune.Round;
import dev.strixup.workflows.tune.Search;
import dev.strixup.workflows.tune.SearchSpec;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs the rounds of a search: each is a bring-up, a check of the answers and a benchmark. */
final class SearchRounds implements Search.Rounds {
  /** Runs a bring-up as the run's child. Returns the problems that stopped it. */
  interface BringUps {
    List<StoredProblem> run(Plan plan, String word, String summary, BooleanSupplier calledOff);
  }

  private static final StoredProblem TOO_SLOW =
      new StoredProblem(
          "", TrialState.STEP, "It hangs, or is many times slower than the best", "", "");

  private final SearchCalls calls = Workflow.newActivityStub(SearchCalls.class, Timeouts.OPTIONS);
  private final BenchCalls bench = Workflow.newActivityStub(BenchCalls.class, Timeouts.OPTIONS);
  private final TrialState trial;
  private final BringUps bringUps;
  private int number;

  /** The answers that the model gave with the cluster file's own settings. */
  private Optional<StoredAnswers> expected = Optional.empty();

  private List<StoredProblem> superseded = List.of();

  private SearchRounds(TrialState trial, BringUps bringUps) {
    this.trial = trial;
    this.bringUps = bringUps;
  }

  /** Runs the search, and returns the problems that ended it early. */
  static List<StoredProblem> search(TrialState trial, SearchSpec spec, BringUps bringUps) {
    SearchRounds rounds = new SearchRounds(trial, bringUps);
    List<StoredProblem> problems = new Search(spec, rounds).run();
    return rounds.superseded.isEmpty() ? problems : rounds.superseded;
  }

  @Override
  public List<Candidate> variants(Candidate from) {
    try {
      return Interruptible.run(() -> calls.variants(trial.spec(), from), trial::calledOff)
          .orElse(List.of());
    } catch (ActivityFailure failure) {
      trial.log("cannot list more candidates: " + Failures.problem(failure).problem());
      return List.of();
    }
  }

  @Override
  public Round run(Candidate candidate, int set, long until, long patience) {
    if (until <= now() || trial.calledOff() || !superseded.isEmpty()) {
      return new Round.Stopped();
    }
    trial.log("round " + ++number + ": starting the server with " + candidate.label());
    try {
      return within(
              until - now(),
              timeUp ->
                  run(candidate, set, patience, () -> timeUp.isCompleted() || trial.calledOff()))
          .orElse(new Round.Stopped());
    } catch (ActivityFailure failure) {
      return new Round.Failed(Failures.problem(failure));
    }
  }

  /** Returns empty if the round was stopped. */
  private Optional<Round> run(Candidate candidate, int set, long patience, BooleanSupplier stop) {
    List<StoredProblem> problems =
        Interruptible.run(() -> calls.candidatePlan(trial.spec(), candidate, number), stop)
            .map(plan -> bringUps.run(plan, "round", candidate.label(), stop))
            .orElse(List.of());
    superseded = problems.stream().filter(TrialState::saysSuperseded).toList();
    if (stop.getAsBoolean() || !superseded.isEmpty()) {
      return Optional.empty();
    }
    Supplier<Round> work =
        () -> problems.isEmpty() ? measure(candidate, set) : explain(candidate, problems);
    Optional<Round> round =
        within(
            patience,
            late -> Interruptible.run(work, () -> late.isCompleted() || stop.getAsBoolean()));
    return round.isPresent() || stop.getAsBoolean()
        ? round
        : Optional.of(new Round.Failed(TOO_SLOW));
  }

  /** The work receives a promise that completes when the time is up. */
  private static <T> T within(long millis, Function<Promise<Void>, T> work) {
    CompletablePromise<Void> timeUp = Workflow.newPromise();
    CancellationScope timer =
        Workflow.newCancellationScope(
            () -> timeUp.completeFrom(Workflow.newTimer(Duration.ofMillis(millis))));
    timer.run();
    try {
      return work.apply(timeUp);
    } finally {
      timer.cancel();
    }
  }

  private Round measure(Candidate candidate, int set) {
    BenchPlan plan = requireNonNull(calls.candidateBenchPlan(trial.spec(), candidate, set, true));
    return wrong(candidate, plan).orElseGet(() -> new Round.Measured(bench.conversation(plan)));
  }

  /** Explains a failed bring-up. The cause may be a server that runs but produces nonsense. */
  private Round explain(Candidate candidate, List<StoredProblem> problems) {
    return Optional.ofNullable(calls.candidateBenchPlan(trial.spec(), candidate, 0, false))
        .filter(any -> expected.isPresent())
        .flatMap(plan -> wrong(candidate, plan))
        .orElse(new Round.Failed(problems.get(0)));
  }

  private Optional<Round> wrong(Candidate candidate, BenchPlan plan) {
    // Check the answers for the file's settings every time too, so that every candidate is measured
    // after the same warm-up.
    StoredAnswers answers = bench.answers(plan);
    if (candidate.equals(Candidate.FILE)) {
      expected = expected.or(() -> Optional.of(answers));
      return Optional.empty();
    }
    return answers.faultsNotIn(expected.orElseThrow()).stream()
        .findFirst()
        .map(fault -> new StoredProblem("", TrialState.STEP, "Its answers are wrong", fault, ""))
        .map(Round.Wrong::new);
  }

  @Override
  public long now() {
    return Workflow.currentTimeMillis();
  }

  @Override
  public void log(String text) {
    trial.log(text);
  }

  @Override
  public void show(Ranking ranking) {
    trial.ranking = ranking;
  }
}
