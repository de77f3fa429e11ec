package dev.strixup.cli.view;

import static dev.strixup.cli.view.Report.Markup.text;
import static java.util.Objects.requireNonNullElse;

import dev.strixup.cli.view.Report.Markup;
import dev.strixup.runtime.tune.LastSearch;
import dev.strixup.runtime.tune.TunedFile;
import dev.strixup.workflows.tune.Candidate;
import dev.strixup.workflows.tune.Ranking;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A search's ranking as one page. */
public final class RankingPage {
  private final Ranking ranking;
  private final RankingView view;

  private RankingPage(LastSearch search) {
    ranking = search.ranking();
    view = new RankingView(ranking);
  }

  public static String of(String cluster, LastSearch search) {
    RankingPage page = new RankingPage(search);
    return Report.page(
        "tune",
        shared(String.valueOf(search.settings().getOrDefault("model", cluster))),
        cluster + " · " + Words.date(search.at()),
        List.of(
            page.tiles(),
            text(shared(page.view.verdict())).in("p", ""),
            page.candidates(),
            page.byKind(),
            page.settings()));
  }

  private Markup tiles() {
    List<Markup> tiles = new ArrayList<>();
    tiles.add(
        Report.tile(
            "Gain",
            Figures.number(ranking.gain(), 2) + "x",
            "over the file's settings",
            Markup.NONE));
    for (Ranking.Result result : measured()) {
      boolean file = result.candidate().equals(Candidate.FILE);
      if (file || result.outcome() == Ranking.Outcome.BEST) {
        String name = file ? "The file's settings" : "The winner";
        tiles.add(
            Report.tile(name, Figures.seconds(seconds(result)), "seconds a turn", Markup.NONE));
      }
    }
    long tried =
        ranking.results().stream().filter(it -> !it.candidate().equals(Candidate.FILE)).count();
    int lost = ranking.results().size() - measured().size();
    tiles.add(Report.tile("Candidates", "" + tried, lost + " could not be measured", Markup.NONE));
    return Markup.all(tiles).in("div", "tiles");
  }

  private Markup candidates() {
    double longest = measured().stream().mapToDouble(RankingPage::seconds).max().orElse(1);
    List<List<String>> cells = view.rows();
    List<List<Markup>> rows = new ArrayList<>();
    for (Ranking.Result result : ranking.results()) {
      List<String> row = cells.get(rows.size() + 1);
      boolean best = result.outcome() == Ranking.Outcome.BEST;
      boolean lost = result.outcome().compareTo(Ranking.Outcome.SLOWER) > 0;
      Markup bar =
          seconds(result) > 0 ? Report.bar(seconds(result) / longest, best ? 2 : 0) : Markup.NONE;
      rows.add(
          List.of(
              text(row.get(0)).in("span", best ? "good" : lost ? "bad" : "faint"),
              text(shared(row.get(4))),
              text(row.get(1)),
              text(row.get(2)),
              text(row.get(3)),
              Markup.all(List.of(bar, text(shared(result.why())).in("div", "faint")))));
    }
    List<String> head = cells.get(0);
    return Report.section(
        "Ranking",
        RankingView.describe(ranking.workload())
            + " A shorter bar is faster. "
            + shared(view.untried().orElse("")),
        Report.table(
            "twnnnw",
            List.of(head.get(0), head.get(4), head.get(1), head.get(2), head.get(3), ""),
            rows));
  }

  private Markup byKind() {
    List<String> kinds =
        measured().stream().flatMap(it -> it.secondsByKind().keySet().stream()).distinct().toList();
    List<List<Markup>> rows = new ArrayList<>();
    for (Ranking.Result result : measured()) {
      Stream<String> seconds =
          kinds.stream().map(kind -> RankingView.figure("%.2f", result.secondsByKind().get(kind)));
      rows.add(
          Stream.concat(Stream.of(shared(result.candidate().label())), seconds)
              .map(Markup::text)
              .toList());
    }
    return rows.isEmpty()
        ? Markup.NONE
        : Report.section(
            "Seconds by kind of turn",
            "Speculation gains most where the answer repeats the prompt.",
            Report.table(
                "w" + "n".repeat(kinds.size()),
                Stream.concat(Stream.of("Settings"), kinds.stream()).toList(),
                rows));
  }

  private Markup settings() {
    List<List<Markup>> rows =
        ranking.results().stream()
            .map(Ranking.Result::candidate)
            .filter(candidate -> !candidate.equals(Candidate.FILE))
            .map(
                it ->
                    List.of(text(shared(it.label())), text(shared(TunedFile.words(it.settings())))))
            .toList();
    return Report.folded(
        "What each candidate sets in the cluster file",
        Report.table("ww", List.of("Candidate", "Settings"), rows));
  }

  /** Strips the folders from paths, because the page is meant to be shared. */
  private static String shared(String words) {
    return words.replaceAll("(?<![\\w:/.-])~?/\\S*/", "");
  }

  private List<Ranking.Result> measured() {
    return ranking.results().stream().filter(result -> seconds(result) > 0).toList();
  }

  private static double seconds(Ranking.Result result) {
    return requireNonNullElse(result.secondsPerTurn(), 0.0);
  }
}
