package dev.strixup.workflows.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Turn;
import dev.strixup.workflows.bench.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of a search, on a machine with simulated measurements. */
class SearchTest {
  private static final Workload WORKLOAD = new Workload(2048, 256, 1, 0);
  private static final long ROUND = 600_000;
  private static final long NIGHT = 8 * 3600;
  private static final StoredProblem CRASH = new StoredProblem("", "", "It crashed", "a\nb", "");

  /** A candidate's seconds are the product of those of its settings. */
  private static final class Machine implements Search.Rounds {
    final Map<String, Double> seconds = new HashMap<>();
    final List<String> started = new ArrayList<>();
    final List<Candidate> variants = new ArrayList<>();
    BiFunction<Candidate, Integer, Optional<Round>> mishap = (candidate, set) -> Optional.empty();
    DoubleSupplier noise = () -> 1;
    List<StoredProblem> problems;
    Ranking ranking;
    long now;

    Machine offer(int order, String name, double factor) {
      seconds.put(name, factor);
      variants.add(new Candidate(order, name, Map.of("key" + order, name), ""));
      return this;
    }

    Ranking search(long limit, boolean listed) {
      problems = new Search(new SearchSpec("", variants, listed, WORKLOAD, limit), this).run();
      return ranking;
    }

    Ranking search() {
      return search(NIGHT, false);
    }

    List<String> outcomes() {
      return ranking.results().stream()
          .map(it -> name(it.candidate()) + " " + it.outcome())
          .toList();
    }

    static String name(Candidate candidate) {
      return candidate.equals(Candidate.FILE) ? "file" : candidate.label();
    }

    @Override
    public List<Candidate> variants(Candidate from) {
      return variants.stream()
          .map(
              next -> {
                Map<String, Object> both = new HashMap<>(from.settings());
                both.putAll(next.settings());
                String label = from.settings().isEmpty() ? "" : from.label() + "+";
                return new Candidate(next.order(), label + next.label(), both, "");
              })
          .toList();
    }

    @Override
    public Round run(Candidate candidate, int set, long until, long patience) {
      if (now + ROUND > until) {
        now = Math.max(now, until);
        return new Round.Stopped();
      }
      now += ROUND;
      started.add(name(candidate) + "'".repeat(set));
      double turn =
          candidate.settings().values().stream()
              .map(seconds::get)
              .reduce(10 * noise.getAsDouble(), (a, b) -> a * b);
      Turn only = new Turn("prose", turn, 1, 1, 0, 0);
      return mishap
          .apply(candidate, set)
          .orElse(new Round.Measured(new Conversation(WORKLOAD, List.of(only), false)));
    }

    @Override
    public long now() {
      return now;
    }

    @Override
    public void log(String text) {}

    @Override
    public void show(Ranking latest) {
      ranking = latest;
    }
  }

  private final Machine machine = new Machine();

  /** The factors are published ones: Vulkan on a long prompt, MTP, and a larger micro-batch. */
  @Test
  void eachChangeIsTriedOnTopOfTheBestWhichIsMeasuredAgainInBetween() {
    machine.offer(0, "vulkan", 1.2).offer(1, "mtp", 1 / 2.1).offer(1, "ngram", 0.9);
    machine.offer(2, "ub", 0.8).offer(3, "q8", 1.01);

    assertThat(machine.search().gain()).isCloseTo(2.1 / 0.8, within(1e-9));
    assertThat(String.join(" ", machine.started))
        .isEqualTo(
            "file vulkan file mtp file ngram mtp mtp+ub mtp mtp+ub+q8"
                + " mtp+ub' file' mtp+ub' file'");
    assertThat(machine.outcomes()).startsWith("mtp+ub BEST", "mtp+ub+q8 SLOWER", "mtp SLOWER");
  }

  @Test
  void listedCandidatesAreNotCombined() {
    machine.offer(0, "a", 0.5).offer(1, "b", 0.8).search(NIGHT, true);

    assertThat(machine.outcomes()).containsExactly("a BEST", "b SLOWER", "file SLOWER");
  }

  @Test
  void aGainOfFivePerCentIsNoWin() {
    Ranking ranking = machine.offer(0, "a", 1 / 1.049).search();

    assertThat(ranking.winner()).isEmpty();
    assertThat(ranking.gain()).isEqualTo(1);
    assertThat(machine.outcomes()).containsExactly("file BEST", "a SLOWER");
  }

  @Test
  void aGainThatUnusedPromptsDoNotShowIsNoWin() {
    machine.offer(0, "a", 0.5).mishap =
        (candidate, set) -> {
          machine.seconds.put("a", machine.started.size() < 3 ? 0.5 : 1);
          return Optional.empty();
        };

    assertThat(machine.search().winner()).isEmpty();
    assertThat(machine.ranking.results().get(1).why()).contains("did not hold");
  }

  @Test
  void aMachineThatGetsFasterMakesNoWinner() {
    machine.noise = () -> Math.pow(0.9, machine.started.size());

    assertThat(machine.offer(0, "a", 1).offer(1, "b", 1).search().winner()).isEmpty();
  }

  /**
   * Published rounds deviate by 3.3% at the 95th percentile. Rounds on a shared machine deviate far
   * more.
   */
  @ParameterizedTest
  @CsvSource({"0.02, 1, 0, 0", "0.25, 1, 0, 40", "0.02, 0.85, 995, 1000", "0.15, 0.5, 970, 1000"})
  void ofAThousandSearchesSoManyNameAWinner(double deviation, double factor, int least, int most) {
    int winners = 0;
    Random random = new Random(1);
    for (int search = 0; search < 1000; search++) {
      Machine noisy = new Machine().offer(0, "a", 1).offer(0, "b", factor).offer(0, "c", 1);
      noisy.noise = () -> Math.exp(deviation * random.nextGaussian());
      winners += noisy.search().winner().isPresent() ? 1 : 0;
    }
    assertThat(winners).isBetween(least, most);
  }

  @Test
  void aCrashOrAWrongAnswerLosesThatCandidateOnly() {
    machine.offer(0, "crash", 0.1).offer(0, "babble", 0.1).offer(0, "good", 0.5).mishap =
        (candidate, set) ->
            Optional.ofNullable(
                Map.of("crash", new Round.Failed(CRASH), "babble", new Round.Wrong(CRASH))
                    .get(candidate.label()));

    assertThat(machine.search().results().get(3).why()).isEqualTo("It crashed: b");
    assertThat(machine.outcomes())
        .containsExactly("good BEST", "file SLOWER", "babble WRONG", "crash FAILED");
    assertThat(machine.problems).isEmpty();
  }

  @Test
  void aBestThatLaterAnswersWronglyIsGivenUpWithAllThatWasBuiltOnIt() {
    machine.offer(0, "a", 0.5).offer(1, "b", 1).offer(2, "c", 0.7).mishap =
        (candidate, set) ->
            Optional.<Round>of(new Round.Wrong(CRASH))
                .filter(any -> candidate.label().equals("a") && machine.started.size() > 3);
    machine.search();

    assertThat(machine.outcomes()).startsWith("c BEST").endsWith("a WRONG");
  }

  @Test
  void theFilesSettingsMayFailOnceButNotTwice() {
    Set<Integer> failing = Set.of(1, 4, 5);
    machine.offer(0, "a", 0.5).offer(1, "b", 0.5).mishap =
        (candidate, set) ->
            Optional.<Round>of(new Round.Failed(CRASH))
                .filter(any -> failing.contains(machine.started.size()));

    assertThat(machine.search().untried()).containsExactly("b");
    assertThat(machine.started).containsExactly("file", "file", "a", "file", "file");
    assertThat(machine.problems).containsExactly(CRASH);
    assertThat(machine.ranking.winner()).isEmpty();
  }

  @Test
  void aPowerCutOfTwoHoursCostsOnlyItsOwnTime() {
    machine.offer(0, "a", 1).offer(1, "b", 1).offer(2, "c", 0.5).mishap =
        (candidate, set) -> {
          machine.now += machine.started.size() == 3 ? 12 * ROUND : 0;
          return Optional.empty();
        };
    machine.search();

    assertThat(machine.outcomes()).startsWith("c BEST");
  }

  @Test
  void whateverTheLimitOneRoundIsLeftForTheRestoreAndAWinnerIsConfirmed() {
    for (long rounds = 2; rounds < 30; rounds++) {
      Machine timed = new Machine();
      IntStream.range(0, 8).forEach(order -> timed.offer(order, "v" + order, 0.8));
      Ranking ranking = timed.search(rounds * ROUND / 1000, false);

      assertThat(timed.now).isLessThanOrEqualTo((rounds - 1) * ROUND);
      assertThat(ranking.winner().isPresent()).as("in %d rounds", rounds).isEqualTo(rounds >= 8);
      assertThat(ranking.results().size() - 1 + ranking.untried().size()).isEqualTo(8);
    }
  }
}
