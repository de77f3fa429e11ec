package dev.strixup.workflows.tune;

import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.Conversation;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rules of a search: what is measured next, and which candidate wins. It does no I/O.
 *
 * <p>A machine's speed drifts, so a candidate is compared only with the rounds of the current best
 * that run just before and after it. The final best candidate must then beat the file's own
 * settings again, on prompts that were not used to choose it.
 */
public final class Search {
  /** The operations that a search performs on the nodes. */
  public interface Rounds {
    /**
     * Returns the candidates that the serving engine would try next, starting from these settings.
     */
    List<Candidate> variants(Candidate from);

    /**
     * Restarts the server with the candidate, checks its answers and measures it.
     *
     * @param set the set of prompts
     * @param until when to stop, in epoch milliseconds
     * @param patience how long the measurement may take once the server has started, in
     *     milliseconds
     */
    Round run(Candidate candidate, int set, long until, long patience);

    long now();

    void log(String text);

    void show(Ranking ranking);
  }

  /** The fewest rounds that confirm a winner. */
  public static final int CONFIRMING_ROUNDS = 4;

  private static final int MOST_CONFIRMING_ROUNDS = 6;

  /**
   * A candidate whose measurement takes as long as this many rounds is hanging, or is far too slow.
   */
  private static final int ROUNDS_OF_PATIENCE = 5;

  private static final Duration LEAST_PATIENCE = Duration.ofMinutes(2);
  private static final double LEAST_GAIN = 1.05;
  private static final int SEARCHING_SET = 0;
  private static final int CONFIRMING_SET = 1;

  private final SearchSpec spec;
  private final Rounds rounds;
  private final long deadline;
  private final Scores scores = new Scores();
  private final Deque<Candidate> pending;
  private Candidate best = Candidate.FILE;
  private List<StoredProblem> problems = List.of();

  /** How long each round of the current or an earlier best has taken, in milliseconds. */
  private final List<Long> durations = new ArrayList<>();

  public Search(SearchSpec spec, Rounds rounds) {
    this.spec = spec;
    this.rounds = rounds;
    deadline = rounds.now() + 1000 * spec.seconds();
    pending = new ArrayDeque<>(spec.candidates());
  }

  /**
   * Runs the search. Returns problems only if it ended early because the file's own settings
   * failed.
   */
  public List<StoredProblem> run() {
    show(Candidate.FILE, 1);
    compareAll();
    if (!best.equals(Candidate.FILE) && problems.isEmpty()) {
      confirm(best);
    }
    return problems;
  }

  private void compareAll() {
    Optional<Double> standard = measureBest();
    Candidate base = best;
    while (standard.isPresent() && !pending.isEmpty() && hasTimeForAnother()) {
      Candidate candidate = pending.getFirst();
      standard = compare(candidate, standard.get());
      boolean lastOfItsOrder = pending.stream().noneMatch(it -> it.order() == candidate.order());
      boolean outdated = lastOfItsOrder || best.equals(Candidate.FILE);
      if (standard.isPresent() && outdated && !spec.listed() && !best.equals(base)) {
        base = best;
        pending.clear();
        rounds.variants(best).stream()
            .filter(next -> next.order() > candidate.order() && !scores.has(next.settings()))
            .forEach(pending::add);
      }
      show(Candidate.FILE, 1);
    }
  }

  /**
   * Returns the time in seconds that the next candidate must beat, or empty if the search must end.
   */
  private Optional<Double> compare(Candidate candidate, double before) {
    Round round =
        run(
            candidate,
            SEARCHING_SET,
            searchingUntil(),
            Math.max(LEAST_PATIENCE.toMillis(), ROUNDS_OF_PATIENCE * roundMillis()));
    if (round instanceof Round.Stopped) {
      return Optional.empty();
    }
    pending.remove(candidate);
    noteLoss(candidate, round);
    Optional<Double> lead = seconds(round).filter(seconds -> before / seconds > LEAST_GAIN);
    if (lead.isEmpty() && pending.isEmpty()) {
      return Optional.of(before);
    }
    Optional<Double> after = measureBest();
    if (lead.isEmpty() || after.isEmpty() || after.get() / lead.get() <= LEAST_GAIN) {
      return after;
    }
    best = candidate;
    rounds.log("the best so far is " + candidate.label());
    return lead;
  }

  /**
   * Measures the current best. If it proves unreliable, the file's settings become the best again.
   */
  private Optional<Double> measureBest() {
    Round round = insist(best, SEARCHING_SET, searchingUntil());
    show(Candidate.FILE, 1);
    if (round instanceof Round.Measured || round instanceof Round.Stopped || !problems.isEmpty()) {
      return seconds(round);
    }
    best = Candidate.FILE;
    return measureBest();
  }

  /**
   * Every round of the candidate must beat every round of the file's settings. With equally fast
   * settings, that happens by chance one time in six with two rounds each, and one time in twenty
   * with three. So two rounds are enough only if the gap is also wider than the spread on either
   * side.
   */
  private void confirm(Candidate candidate) {
    rounds.log("measuring " + candidate.label() + " again, on unused prompts");
    List<Conversation> own = new ArrayList<>();
    List<Conversation> files = new ArrayList<>();
    String doubt = "";
    do {
      if (!(measureInto(own, candidate) && measureInto(files, Candidate.FILE))) {
        doubt = "The search ended before its gain was confirmed.";
      } else if (range(files).getMin() / range(own).getMax() <= LEAST_GAIN) {
        doubt = "Its gain did not hold when it was measured again.";
      }
    } while (doubt.isEmpty() && own.size() < (isClear(own, files) ? 2 : 3));
    if (!doubt.isEmpty()) {
      scores.doubt(candidate, doubt);
      show(Candidate.FILE, 1);
      return;
    }
    scores.replace(candidate, own);
    scores.replace(Candidate.FILE, files);
    show(candidate, mean(files) / mean(own));
  }

  private boolean measureInto(List<Conversation> all, Candidate candidate) {
    return insist(candidate, CONFIRMING_SET, deadline - roundMillis())
            instanceof Round.Measured done
        && all.add(done.conversation());
  }

  private static boolean isClear(List<Conversation> own, List<Conversation> files) {
    double gap = range(files).getMin() / range(own).getMax();
    return Stream.of(range(own), range(files)).allMatch(it -> it.getMax() / it.getMin() < gap);
  }

  /**
   * Runs a round and retries it once. These settings have worked before, so the previous candidate
   * may have caused a failure.
   */
  private Round insist(Candidate candidate, int set, long until) {
    long began = rounds.now();
    Round round = run(candidate, set, until, until - began);
    if (round instanceof Round.Failed) {
      began = rounds.now();
      round = run(candidate, set, until, until - began);
    }
    if (round instanceof Round.Measured) {
      durations.add(rounds.now() - began);
    }
    if (candidate.equals(Candidate.FILE) && round instanceof Round.Failed failed) {
      problems = List.of(failed.problem());
    }
    noteLoss(candidate, round);
    return round;
  }

  private Round run(Candidate candidate, int set, long until, long patience) {
    Round round = rounds.run(candidate, set, until, patience);
    if (round instanceof Round.Measured done) {
      if (set == SEARCHING_SET) {
        scores.add(candidate, done.conversation());
      }
      double seconds = done.conversation().secondsPerTurn();
      rounds.log(String.format(Locale.ROOT, "%.2f s a turn with %s", seconds, candidate.label()));
    }
    return round;
  }

  private void noteLoss(Candidate candidate, Round round) {
    if (round instanceof Round.Wrong wrong) {
      lose(candidate, Ranking.Outcome.WRONG, wrong.problem());
    } else if (round instanceof Round.Failed failed) {
      lose(candidate, Ranking.Outcome.FAILED, failed.problem());
    }
  }

  private void lose(Candidate candidate, Ranking.Outcome outcome, StoredProblem problem) {
    List<String> evidence = problem.evidence().lines().toList();
    String last = evidence.isEmpty() ? "" : ": " + evidence.get(evidence.size() - 1).strip();
    scores.lose(candidate, outcome, problem.problem() + last);
    rounds.log("gave up " + candidate.label() + ": " + problem.problem());
  }

  /** A candidate takes two rounds, and a winner needs time to be confirmed. */
  private boolean hasTimeForAnother() {
    int confirming = best.equals(Candidate.FILE) ? CONFIRMING_ROUNDS : MOST_CONFIRMING_ROUNDS;
    return rounds.now() + (2 + confirming + 1) * roundMillis() <= deadline;
  }

  /**
   * The median duration of a round, because a power cut can make one round arbitrarily long. The
   * final restore takes less than a round.
   */
  private long roundMillis() {
    return durations.stream()
        .sorted()
        .skip(Math.max(0, durations.size() - 1) / 2)
        .findFirst()
        .orElse(0L);
  }

  private long searchingUntil() {
    return deadline
        - roundMillis() * (best.equals(Candidate.FILE) ? 1 : MOST_CONFIRMING_ROUNDS + 1);
  }

  private void show(Candidate first, double gain) {
    List<String> untried = pending.stream().map(Candidate::label).toList();
    rounds.show(new Ranking(spec.model(), spec.workload(), gain, scores.ranked(first), untried));
  }

  private static Optional<Double> seconds(Round round) {
    return round instanceof Round.Measured done
        ? Optional.of(done.conversation().secondsPerTurn())
        : Optional.empty();
  }

  private static DoubleSummaryStatistics range(List<Conversation> all) {
    return all.stream().mapToDouble(Conversation::secondsPerTurn).summaryStatistics();
  }

  private static double mean(List<Conversation> all) {
    return Scores.mean(all.stream().map(Conversation::secondsPerTurn));
  }
}
