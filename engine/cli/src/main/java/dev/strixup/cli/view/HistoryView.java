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

  /** Lists the runs. Old runs are omitted unless {@code all} is set. */
  public List<String> list(boolean all) {
    int hidden = all ? 0 : Math.max(0, runs.size() - RUNS_SHOWN);
    List<String> lines = new ArrayList<>(Words.columns(rows(runs.subList(hidden, runs.size()))));
    lines.add("");
    lines.add(
        "--run N shows one run's timeline."
            + (hidden > 0 ? " --all also lists " + Words.count(hidden, "earlier run") + "." : ""));
    return lines;
  }

  /**
   * Shows the timeline. Inspections that found nothing to do are omitted unless {@code all} is set.
   */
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

  /** Builds the table. A model or an image is shown only where it differs from the row before. */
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

  /** Lists each changed setting, with its new value if the record still has it. */
  private static String changes(RunLine run) {
    Object settings = run.settings() == null ? Map.of() : run.settings().sections();
    return Stream.of(run.labels().changed().split(", ", -1))
        .map(key -> key + value(settings, "." + key).map(value -> ": " + value).orElse(""))
        .collect(joining("; "));
  }

  /**
   * Looks up a setting by its dotted path. A key may itself contain dots, as a model's name does.
   * Returns empty for a whole section, which is too long to show.
   */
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
