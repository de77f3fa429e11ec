package dev.strixup.cli.view;

import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Call;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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

  /** Without {@code all}, it leaves out old runs. */
  public List<String> list(boolean all) {
    int hidden = all ? 0 : Math.max(0, runs.size() - RUNS_SHOWN);
    List<String> lines = new ArrayList<>(Words.columns(rows(runs.subList(hidden, runs.size()))));
    lines.add("");
    lines.add(
        "--run N shows one run's timeline."
            + (hidden > 0 ? " --all also lists " + Words.count(hidden, "earlier run") + "." : ""));
    return lines;
  }

  /** Without {@code all}, it leaves out inspections that found nothing to do. */
  public List<String> timeline(boolean all) {
    List<String> lines = new ArrayList<>(Words.columns(rows(List.of(chosen))));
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
              changes(run),
              run.why()));
      before = labels;
    }
    return rows;
  }

  /** Each setting with its new value, while the record still has that. */
  private static String changes(RunLine run) {
    Object settings = run.settings() == null ? Map.of() : run.settings().sections();
    return Stream.of(run.labels().changed().split(", ", -1))
        .map(key -> key + value(settings, "." + key).map(value -> ": " + value).orElse(""))
        .collect(joining("; "));
  }

  /** A key may contain dots, as a model's name does. A whole section is too long to show. */
  private static Optional<String> value(Object section, String path) {
    if (section instanceof Map<?, ?> fields) {
      return fields.entrySet().stream()
          .filter(field -> (path + ".").startsWith("." + field.getKey() + "."))
          .flatMap(
              it ->
                  value(it.getValue(), path.substring(1 + it.getKey().toString().length()))
                      .stream())
          .findFirst();
    }
    return Optional.of(
            section instanceof List<?> items
                ? items.stream().map(String::valueOf).collect(joining(" "))
                : section.toString())
        .filter(any -> path.isEmpty());
  }
}
