package dev.strixup.cli.view;

import static dev.strixup.cli.view.Report.Markup.text;
import static java.util.stream.Collectors.joining;

import dev.strixup.cli.view.Report.Markup;
import dev.strixup.runtime.bench.Comparison;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A cluster's benchmarks as one HTML page, with the latest at the top. */
public final class BenchPage {
  private static final int MOST_CHARTS = 4;

  private final Comparison last;
  private final BenchResult result;
  private final BenchView view;

  private BenchPage(Comparison last) {
    this.last = last;
    result = last.result();
    view = new BenchView(last);
  }

  public static String of(String cluster, List<Comparison> all) {
    BenchPage page = new BenchPage(all.get(all.size() - 1));
    return Report.page(
        "bench",
        page.result.model(),
        page.summary(cluster),
        List.of(
            page.tiles(),
            page.verdict(),
            page.view.chat().map(BenchPage::turns).orElse(Markup.NONE),
            page.tests(),
            charts(
                "By depth",
                "The depth is the number of tokens of context before the prompt.",
                BenchCharts.byDepth(page.result)),
            charts(
                "Over time",
                "This model's latest results (up to %d), numbered as under All results. A hollow point marks wrong answers."
                    .formatted(BenchCharts.MOST_DOTS),
                BenchCharts.overTime(all)),
            BenchList.of(all),
            page.settings()));
  }

  private String summary(String cluster) {
    Map<String, String> conditions = result.conditions();
    String nodes = conditions.getOrDefault("nodes", "");
    String transport = conditions.getOrDefault("transport", "none");
    return Stream.of(
            cluster,
            conditions.getOrDefault("engine", ""),
            nodes.isEmpty()
                ? ""
                : nodes
                    + (nodes.equals("1") ? " node" : " nodes")
                    + (transport.equals("none") ? "" : " over " + transport),
            Words.date(result.at()))
        .filter(part -> !part.isEmpty())
        .collect(joining(" · "));
  }

  private Markup tiles() {
    List<Markup> tiles = new ArrayList<>();
    view.chat().ifPresent(chat -> tiles.addAll(tiles(chat)));
    for (BenchView.Test test : view.tests().stream().limit(2).toList()) {
      tiles.add(
          Report.tile(
              test.prompt() ? "Reading a prompt" : "Generating",
              Figures.brief(test.rate().mean()),
              "tokens/s, " + test.name(),
              Report.change(test.change(), true)));
    }
    return Markup.all(tiles).in("div", "tiles");
  }

  private static List<Markup> tiles(ChatView view) {
    Conversation chat = view.chat();
    Markup turn =
        Report.tile(
            "A typical turn",
            Figures.seconds(chat.secondsPerTurn()),
            "seconds, " + chat.workload().summary(),
            Report.change(view.change(), false));
    String accepted = Figures.share(chat.acceptance());
    return accepted.isEmpty()
        ? List.of(turn)
        : List.of(turn, Report.tile("Speculation", accepted, "of drafts accepted", Markup.NONE));
  }

  private Markup verdict() {
    List<Markup> parts = new ArrayList<>();
    view.verdict().forEach(line -> parts.add(text(line).in("p", result.correct() ? "" : "alert")));
    view.disturbance().ifPresent(line -> parts.add(text(line).in("p", "alert")));
    view.changes().stream()
        .findFirst()
        .ifPresent(line -> parts.add(text(line + " " + BenchView.NOISE).in("p", "faint")));
    return Markup.all(parts);
  }

  private static Markup turns(ChatView view) {
    Conversation chat = view.chat();
    boolean drafted = chat.acceptance().isPresent();
    double longest = chat.turns().stream().mapToDouble(Turn::seconds).max().orElseThrow();
    List<List<Markup>> rows = new ArrayList<>();
    for (Turn turn : chat.turns()) {
      double reading = chat.workload().promptTokens() / turn.promptTokensPerSecond();
      Markup bars =
          Markup.all(
              List.of(
                  Report.bar(reading / longest, 0),
                  Report.bar((turn.seconds() - reading) / longest, 1)));
      rows.add(
          List.of(
                  text(turn.kind()),
                  text(Figures.seconds(turn.seconds())),
                  bars,
                  text(Figures.rate(turn.promptTokensPerSecond())),
                  text(Figures.rate(turn.tokensPerSecond())),
                  text(Figures.share(turn.acceptance())))
              .subList(0, drafted ? 6 : 5));
    }
    List<String> headings =
        List.of(
            "Kind",
            "Seconds",
            "Reading (blue), then generating",
            "Prompt tokens/s",
            "Generated tokens/s",
            "Accepted");
    return Report.section(
        "Chat turns",
        view.legend(),
        Report.table("tnwnnn", headings.subList(0, drafted ? 6 : 5), rows));
  }

  private Markup tests() {
    boolean compared = last.baseline().isPresent();
    List<List<Markup>> rows = new ArrayList<>();
    for (Point point : result.points()) {
      rows.add(
          List.of(
              text(point.load().summary() + (point.disturbed() ? " (!)" : "")),
              text(Figures.spread(point.promptTokensPerSecond(), 1)),
              Report.change(last.change(point, Point::promptTokensPerSecond), true),
              text(Figures.spread(point.tokensPerSecond(), 1)),
              Report.change(last.change(point, Point::tokensPerSecond), true),
              text(Figures.spread(point.firstTokenMillis(), 0))));
    }
    String change = compared ? "Change" : "";
    return Report.section(
        "Fixed lengths",
        "ppN reads N tokens, and tgN generates N; dN is the depth. " + view.legend(),
        Report.table(
            "tntntn",
            List.of(
                "Test", "Prompt tokens/s", change, "Generated tokens/s", change, "First token, ms"),
            rows));
  }

  private static Markup charts(String heading, String explanation, List<Markup> charts) {
    if (charts.isEmpty()) {
      return Markup.NONE;
    }
    int shown = Math.min(MOST_CHARTS, charts.size());
    List<Markup> more = charts.subList(shown, charts.size());
    Markup first = Markup.all(charts.subList(0, shown)).in("div", "charts");
    Markup rest =
        more.isEmpty()
            ? Markup.NONE
            : Report.folded(
                Words.count(more.size(), "more chart"), Markup.all(more).in("div", "charts"));
    return Report.section(heading, explanation, Markup.all(List.of(first, rest)));
  }

  private Markup settings() {
    List<List<Markup>> rows = new ArrayList<>();
    Map<String, List<String>> differences = last.differences();
    view.conditions()
        .forEach(
            (name, value) -> {
              String before =
                  Optional.ofNullable(differences.get(name))
                      .map(values -> Layout.brief(values.get(0)))
                      .orElse("");
              rows.add(List.of(text(name), text(value), text(before)));
            });
    return Report.folded(
        "Versions and settings of the last result",
        Report.table("tww", List.of("Name", "Value", differences.isEmpty() ? "" : "Was"), rows));
  }
}
