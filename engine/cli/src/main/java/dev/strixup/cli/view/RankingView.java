package dev.strixup.cli.view;

import dev.strixup.workflows.bench.Workload;
import dev.strixup.workflows.tune.Candidate;
import dev.strixup.workflows.tune.Ranking;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a search has found. */
public record RankingView(Ranking ranking) {
  static String describe(Workload turn) {
    return "A turn reads %d tokens and writes %d%s."
        .formatted(
            turn.promptTokens(),
            turn.outputTokens(),
            turn.concurrency() == 1 ? "" : ", and " + turn.concurrency() + " run at once");
  }

  public Map<String, Object> json() {
    Map<String, Object> object = new LinkedHashMap<>();
    object.put("gain", ranking.gain());
    object.put("workload", ranking.workload());
    object.put("candidates", ranking.results().stream().map(RankingView::json).toList());
    object.put("untried", ranking.untried());
    return object;
  }

  private static Map<String, @Nullable Object> json(Ranking.Result result) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    object.put("label", result.candidate().label());
    object.put("settings", result.candidate().settings());
    object.put("outcome", Words.lower(result.outcome()));
    object.put("secondsPerTurn", result.secondsPerTurn());
    object.put("secondsByKind", result.secondsByKind());
    object.put("acceptance", result.acceptance());
    object.put("rounds", result.rounds());
    object.put("why", result.why());
    return object;
  }

  public List<String> text() {
    List<String> lines = new ArrayList<>();
    if (!ranking.results().isEmpty()) {
      lines.add("");
      lines.addAll(Words.columns(rows()));
    }
    lines.add("");
    lines.addAll(remarks());
    return lines;
  }

  /** What to do with the winner, if there is one. */
  public List<String> advice(String file) {
    String model = ranking.model().isEmpty() ? "" : " --model " + ranking.model();
    return ranking.winner().stream()
        .map(any -> "To write it into the file: strixup tune --accept" + model + " " + file)
        .toList();
  }

  /** The headings, then a row for each candidate. */
  List<List<String>> rows() {
    boolean drafts = ranking.results().stream().anyMatch(it -> it.acceptance() != null);
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Outcome", "Turn", "Speed", drafts ? "Accepted" : "", "Settings"));
    for (Ranking.Result result : ranking.results()) {
      rows.add(
          List.of(
              Words.lower(result.outcome()),
              figure("%.2f s", result.secondsPerTurn()),
              figure("%.2fx", speed(result).orElse(null)),
              figure("%.0f%%", result.acceptance() == null ? null : 100 * result.acceptance()),
              result.candidate().label()));
    }
    return rows;
  }

  /** Returns the candidate's speed relative to the file's settings. */
  private Optional<Double> speed(Ranking.Result result) {
    return ranking.results().stream()
        .filter(it -> it.candidate().equals(Candidate.FILE))
        .flatMap(it -> Stream.ofNullable(it.secondsPerTurn()))
        .findFirst()
        .flatMap(file -> Optional.ofNullable(result.secondsPerTurn()).map(own -> file / own));
  }

  /** Why candidates have lost, and then the verdict. */
  private List<String> remarks() {
    List<String> lines = new ArrayList<>();
    ranking.results().stream()
        .filter(result -> !result.why().isEmpty())
        .forEach(result -> lines.add(result.candidate().label() + ": " + result.why()));
    untried().ifPresent(lines::add);
    lines.add(describe(ranking.workload()));
    lines.add(verdict());
    return lines;
  }

  Optional<String> untried() {
    return Optional.of(String.join("; ", ranking.untried()))
        .filter(labels -> !labels.isEmpty())
        .map(labels -> "Not tried before the search ended: " + labels + ".");
  }

  String verdict() {
    return ranking
        .winner()
        .map(
            best ->
                "The winner is %s: %s as fast, confirmed after restarts on unused prompts."
                    .formatted(best.candidate().label(), figure("%.2fx", ranking.gain())))
        .orElse("There is no winner: nothing was confirmed to be over 5% faster than the file.");
  }

  static String figure(String format, @Nullable Double value) {
    return value == null ? "" : String.format(Locale.ROOT, format, value);
  }
}
