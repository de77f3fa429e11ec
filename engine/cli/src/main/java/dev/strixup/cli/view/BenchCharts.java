package dev.strixup.cli.view;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.strixup.cli.view.LineChart.Dot;
import dev.strixup.cli.view.LineChart.Series;
import dev.strixup.cli.view.Report.Markup;
import dev.strixup.runtime.bench.Comparison;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The charts of {@link BenchPage}. One that would have a single point is left out. */
final class BenchCharts {
  /** The number of points whose labels fit on a chart. */
  static final int MOST_DOTS = 12;

  private BenchCharts() {}

  /** A line for each concurrency that was measured at several depths. */
  static List<Markup> byDepth(BenchResult result) {
    Map<Integer, List<Point>> lines =
        result.points().stream()
            .sorted(Comparator.comparing(point -> point.load().depth()))
            .collect(groupingBy(point -> point.load().concurrency(), TreeMap::new, toList()));
    lines.values().removeIf(points -> points.size() < 2);
    return lines.isEmpty()
        ? List.of()
        : List.of(
            byDepth("Prompt tokens/s", lines, Point::promptTokensPerSecond),
            byDepth("Generated tokens/s", lines, Point::tokensPerSecond));
  }

  /** A chart for each figure of the last result, over the results of its model. */
  static List<Markup> overTime(List<Comparison> all) {
    Comparison last = all.get(all.size() - 1);
    Map<String, List<Dot>> charts = new LinkedHashMap<>();
    figures(last).keySet().forEach(title -> charts.put(title, new ArrayList<>()));
    for (int index = 0; index < all.size(); index++) {
      BenchResult result = all.get(index).result();
      String tick = "#" + (index + 1);
      figures(all.get(index))
          .forEach(
              (title, value) -> {
                List<Dot> dots = charts.get(title);
                if (dots != null && result.model().equals(last.result().model())) {
                  String hint = Words.date(result.at()) + ": " + Figures.spread(value, 1);
                  dots.add(new Dot(dots.size(), tick, value, hint, !result.correct()));
                }
              });
    }
    List<Markup> drawn = new ArrayList<>();
    charts.forEach(
        (title, dots) -> {
          if (dots.size() > 1) {
            List<Dot> latest = dots.subList(Math.max(0, dots.size() - MOST_DOTS), dots.size());
            drawn.add(new LineChart(title, List.of(new Series("", latest))).draw());
          }
        });
    return drawn;
  }

  private static Map<String, Spread> figures(Comparison comparison) {
    BenchView view = new BenchView(comparison);
    Map<String, Spread> figures = new LinkedHashMap<>();
    view.chat()
        .map(ChatView::chat)
        .ifPresent(
            chat ->
                figures.put(
                    chat.workload().summary() + ", seconds a turn (less is better)",
                    new Spread(chat.secondsPerTurn(), 0)));
    view.tests().forEach(test -> figures.put(test.name() + ", tokens/s", test.rate()));
    return figures;
  }

  private static Markup byDepth(
      String title, Map<Integer, List<Point>> lines, Function<Point, Spread> figure) {
    List<Series> series = new ArrayList<>();
    lines.forEach(
        (concurrency, points) ->
            series.add(
                new Series(
                    Words.count(concurrency, "request"),
                    points.stream().map(point -> dot(point, figure.apply(point))).toList())));
    return new LineChart(title, series).draw();
  }

  private static Dot dot(Point point, Spread value) {
    int depth = point.load().depth();
    String tick = depth > 0 && depth % 1024 == 0 ? depth / 1024 + "K" : "" + depth;
    return new Dot(
        depth, tick, value, point.load().summary() + ": " + Figures.spread(value, 1), false);
  }
}
