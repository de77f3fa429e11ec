package dev.strixup.cli.view;

import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.workflows.bench.Workload;
import dev.strixup.workflows.tune.Search;
import dev.strixup.workflows.tune.SearchSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Describes what a search will do, before the user confirms it. */
public record SearchView(SearchSpec spec, ServedModel served) {
  /** The turns of a round, with the check of the answers counted as two. */
  private static final int TURNS_IN_A_ROUND = 8;

  private static final int SECONDS_TO_START = 60;
  private static final int GLANCE_PROMPT = 128;
  private static final int GLANCE_OUTPUT = 16;

  /** Returns the description. It sends the model one short request to measure its speed. */
  public List<String> text() {
    List<String> lines = new ArrayList<>();
    lines.add("Candidates for " + served.served().model() + ":");
    spec.candidates().forEach(candidate -> lines.add("  " + candidate.label()));
    if (!spec.listed()) {
      lines.add("Each is tried on top of the best settings so far, which may add candidates.");
    }
    lines.add(RankingView.describe(spec.workload()));
    int rounds = 2 * spec.candidates().size() + 1 + Search.CONFIRMING_ROUNDS;
    String limit = "It stops within " + Words.duration(1000 * spec.seconds()) + ".";
    lines.add(
        secondsPerRound()
            .map(
                seconds ->
                    "Expected time: about %d min for %d rounds, if the server starts in a minute. %s"
                        .formatted((long) Math.ceil(rounds * seconds / 60), rounds, limit))
            .orElse(limit));
    lines.add("Clients wait during the search, unless the model has another replica.");
    lines.add("A node is rebooted only if a candidate hangs its GPU.");
    return lines;
  }

  private Optional<Double> secondsPerRound() {
    Workload turn = spec.workload();
    return served
        .benchmark()
        .measure(
            Math.min(GLANCE_PROMPT, turn.promptTokens()),
            Math.min(GLANCE_OUTPUT, turn.outputTokens()),
            turn.concurrency())
        .map(speed -> turn.seconds(speed.promptTokensPerSecond(), speed.tokensPerSecond()))
        .map(seconds -> SECONDS_TO_START + TURNS_IN_A_ROUND * turn.concurrency() * seconds);
  }
}
