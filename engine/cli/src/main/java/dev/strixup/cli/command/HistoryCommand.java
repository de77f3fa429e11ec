package dev.strixup.cli.command;

import dev.strixup.cli.view.HistoryPage;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.runtime.runs.RunLabels;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "List past runs, and show one's timeline.",
    footer =
        "%nExamples:%n  strixup history%n  strixup history --run 1 --report first.html%n  strixup history --run 1 --file")
final class HistoryCommand extends FileCommand {
  @Option(
      names = "--run",
      paramLabel = "N",
      description = "The run's number in the list (default: the latest).")
  int number;

  @Option(
      names = "--report",
      paramLabel = "PAGE",
      description = "Write the run as one self-contained HTML page.")
  @Nullable Path report;

  @Option(names = "--file", description = "Print the run's cluster file, and nothing else.")
  boolean printFile;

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

  record Report(long criticalPathMillis, int run, List<Listed> runs, List<History.Span> timeline) {}

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    Run latest = workspace.requireRun(file);
    List<History.Past> runs = workspace.ask(all -> all.history().runs(latest));
    int chosen = number == 0 ? runs.size() : number;
    if (chosen < 1 || chosen > runs.size()) {
      throw new BadInput(
          "There is no run " + number, "The runs are numbered 1 to " + runs.size() + ".");
    }
    History.Past run = runs.get(chosen - 1);
    if (printFile) {
      return print(file, run, workspace, terminal);
    }
    History.Timeline timeline = workspace.ask(all -> all.history().timeline(file.name(), run));
    if (report != null) {
      requireApart(report);
      Map<String, String> outline =
          workspace
              .ask(all -> all.history().manifest(file.name(), run))
              .map(cluster -> new StoredCluster(cluster).outline(workspace.modules()))
              .orElse(Map.of());
      write(report, HistoryPage.of(file.name(), outline, run, timeline));
      terminal.line("Wrote " + report + ".");
    } else {
      terminal.lines(Words.columns(rows(runs)));
      terminal.line(
          "\nRun %d: %s, %s"
              .formatted(
                  chosen,
                  Words.count(timeline.changes(), "change"),
                  Words.count(timeline.reboots(), "reboot")));
      terminal.lines(Words.columns(HistoryPage.rows(run, timeline.spans())));
    }
    List<Listed> listed = new ArrayList<>();
    for (History.Past each : runs) {
      String startedAt = Instant.ofEpochMilli(each.startedAt()).toString();
      listed.add(
          new Listed(
              listed.size() + 1,
              each.id(),
              each.kind().word(),
              each.stateWord(),
              each.why(),
              startedAt,
              each.labels().model(),
              each.labels().image(),
              each.labels().changed(),
              each.restored()));
    }
    terminal.object(new Report(timeline.criticalPathMillis(), chosen, listed, timeline.spans()));
    return 0;
  }

  private int print(
      ClusterFile file, History.Past run, CommandContext workspace, Terminal terminal) {
    Cluster manifest =
        workspace
            .ask(all -> all.history().manifest(file.name(), run))
            .orElseThrow(
                () ->
                    new CannotContinue(
                        "That run was never given a cluster file", "", "Choose another."));
    String text = new StoredCluster(manifest).text(file);
    terminal.verbatim(text);
    terminal.object(Map.of("file", text));
    return 0;
  }

  /** A model or an image is named where it is new. */
  private static List<List<String>> rows(List<History.Past> runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of("run", "started", "took", "kind", "state", "model", "image", "changed", "why"));
    RunLabels before = RunLabels.bare(RunKind.APPLY);
    for (History.Past run : runs) {
      RunLabels labels = run.labels();
      rows.add(
          List.of(
              Integer.toString(rows.size()),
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
