package dev.strixup.cli.view;

import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Call;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The list of a cluster's runs, and the timeline of one. */
public record HistoryView(List<RunLine> runs, RunLine chosen, History.Timeline timeline) {
  private static final int RUNS_SHOWN = 20;

  record Listed(
      int number,
      String id,
      String kind,
      String state,
      String why,
      String startedAt,
      String model,
      String image,
      String changed,
      boolean restored) {}

  /** The command's JSON. */
  public record Report(
      long criticalPathMillis, int run, List<Listed> runs, List<History.Span> timeline) {}

  public Report json() {
    List<Listed> listed =
        runs.stream()
            .map(
                run ->
                    new Listed(
                        run.number(),
                        run.id(),
                        run.kind().word(),
                        run.stateWord(),
                        run.why(),
                        Instant.ofEpochMilli(run.startedAt()).toString(),
                        run.labels().model(),
                        run.labels().image(),
                        run.labels().changed(),
                        run.restored()))
            .toList();
    return new Report(timeline.criticalPathMillis(), chosen.number(), listed, timeline.spans());
  }

  /** Without {@code all}, it leaves out old runs, and inspections that found nothing to do. */
  public List<String> text(boolean all) {
    int hidden = all ? 0 : Math.max(0, runs.size() - RUNS_SHOWN);
    List<String> lines = new ArrayList<>(Words.columns(rows(runs.subList(hidden, runs.size()))));
    if (hidden > 0) {
      lines.add("--all also lists " + Words.count(hidden, "earlier run") + ".");
    }
    lines.add("");
    if (timeline.spans().isEmpty()) {
      lines.add("This computer's engine has no timeline of run %d.".formatted(chosen.number()));
      return lines;
    }
    lines.add(
        "Run %d: %s, %s"
            .formatted(
                chosen.number(),
                Words.count(timeline.changes(), "change"),
                Words.count(timeline.reboots(), "reboot")));
    List<History.Span> shown =
        timeline.spans().stream()
            .filter(
                span ->
                    all || span.verb() != Call.Verb.INSPECT || !span.result().equals("satisfied"))
            .toList();
    if (!shown.isEmpty()) {
      lines.addAll(Words.columns(HistoryPage.rows(chosen, shown)));
    }
    if (shown.size() < timeline.spans().size()) {
      lines.add(
          "--all also lists %s that found nothing to do."
              .formatted(Words.count(timeline.spans().size() - shown.size(), "inspection")));
    }
    return lines;
  }

  /** A model or an image is named where it is new. */
  private static List<List<String>> rows(List<RunLine> runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of("run", "started", "took", "kind", "state", "model", "image", "changed", "why"));
    RunLabels before = RunLabels.bare(RunKind.APPLY);
    for (RunLine run : runs) {
      RunLabels labels = run.labels();
      rows.add(
          List.of(
              Integer.toString(run.number()),
              Words.date(run.startedAt()),
              run.endedAt() == 0 ? "" : Words.duration(run.endedAt() - run.startedAt()),
              run.kind().word(),
              run.outcome(),
              labels.model().equals(before.model()) ? "" : labels.model(),
              labels.image().equals(before.image()) ? "" : labels.image(),
              labels.changed(),
              run.why()));
      before = labels;
    }
    return rows;
  }
}
