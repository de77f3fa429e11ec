package dev.strixup.cli.view;

import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.StoredTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A run as one HTML page that needs no other file. */
public final class HistoryPage {
  private HistoryPage() {}

  /**
   * Builds the page. {@code outline} holds the main settings by name, such as the model and the
   * image.
   */
  public static String of(
      String cluster, Map<String, String> outline, RunLine run, History.Timeline timeline) {
    long end =
        timeline.spans().stream()
            .mapToLong(span -> span.startedAt() + span.millis())
            .max()
            .orElse(run.startedAt());
    long length = Math.max(1, end - run.startedAt());
    TimeAxis axis = new TimeAxis(run.startedAt(), length);
    String summary =
        "%s, started %s: %s and %s in %s."
            .formatted(
                run.outcome(),
                Words.date(run.startedAt()),
                Words.count(timeline.changes(), "change"),
                Words.count(timeline.reboots(), "reboot"),
                Words.duration(length));
    return Html.page(
        "history.html",
        Map.of(
            "cluster",
            Html.text(cluster),
            "summary",
            Html.text(summary),
            "outline",
            outline.entrySet().stream()
                .map(
                    each ->
                        "<dt>"
                            + Html.text(each.getKey())
                            + "</dt><dd>"
                            + Html.text(each.getValue())
                            + "</dd>\n")
                .collect(joining()),
            "ticks",
            axis.ticks(),
            "grid",
            axis.stepInPercent(),
            "chart",
            chart(timeline.spans(), run.startedAt(), length),
            "figures",
            TableView.merge(timeline.tables()).stream().map(HistoryPage::table).collect(joining()),
            "calls",
            Html.grid(rows(run, timeline.spans()))));
  }

  /** The calls in columns, headings first; the terminal shows the same. */
  public static List<List<String>> rows(RunLine run, List<History.Span> spans) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("at", "took", "node", "step", "call", "result", "bundle"));
    for (History.Span span : spans) {
      rows.add(
          List.of(
              sinceStart(span.startedAt() - run.startedAt()),
              Words.duration(span.millis()),
              span.node(),
              span.step(),
              span.what() + (span.attempts() > 1 ? " (attempt " + span.attempts() + ")" : ""),
              span.result(),
              span.bundle().replaceFirst("^\\S+ ", "")));
    }
    return rows;
  }

  private static String sinceStart(long millis) {
    long seconds = Math.max(0, millis) / 1000;
    return String.format(
        Locale.ROOT, "+%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }

  private static String chart(List<History.Span> spans, long start, long length) {
    Map<String, StringBuilder> lanes = new LinkedHashMap<>();
    for (History.Span span : spans) {
      lanes
          .computeIfAbsent(span.step() + " on " + span.node(), lane -> new StringBuilder())
          .append(
              String.format(
                  Locale.ROOT,
                  "<i class=\"%s\" style=\"left:%.2f%%;width:%.2f%%\" title=\"%s\"></i>",
                  Words.lower(span.verb()),
                  100.0 * (span.startedAt() - start) / length,
                  100.0 * span.millis() / length,
                  Html.text(
                      span.what() + ", " + Words.duration(span.millis()) + ": " + span.result())));
    }
    return lanes.entrySet().stream()
        .map(
            lane ->
                "<span>" + Html.text(lane.getKey()) + "</span><div>" + lane.getValue() + "</div>\n")
        .collect(joining());
  }

  private static String table(StoredTable table) {

    return "<h2>" + Html.text(table.title()) + "</h2>\n" + Html.grid(TableView.forAPerson(table));
  }
}
