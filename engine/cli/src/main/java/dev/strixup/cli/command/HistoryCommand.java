package dev.strixup.cli.command;

import dev.strixup.cli.view.HistoryPage;
import dev.strixup.cli.view.HistoryView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.RunLine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "List past runs, or show one run's timeline.",
    footer =
        "%nExamples:%n  strixup history%n  strixup history --run 1 --report first.html%n  strixup history --run 1 --file")
final class HistoryCommand extends FileCommand {
  @Option(
      names = "--run",
      paramLabel = "N",
      description =
          "Show the timeline of run N. Also selects the run for --report and --file (default:"
              + " the latest).")
  int number;

  @Option(
      names = "--report",
      paramLabel = "PAGE",
      description = "Write the run as one self-contained HTML page.")
  @Nullable Path report;

  @Option(names = "--file", description = "Print only the run's cluster file.")
  boolean printFile;

  @Option(
      names = "--all",
      description =
          "List every run. With --run, also list the inspections that found nothing to do.")
  boolean all;

  @Override
  int run(CommandContext context, Terminal terminal) {
    if (report != null) {
      context.requireOwnProcess();
    }
    ClusterFile file = context.read(path);
    context.wakeEngine();
    Situation now =
        context.lookup().situation(context.lookup().logInAndRead(context.accessForHistory(file)));
    Run latest = context.lookup().requireRun(now, file);
    List<RunLine> runs =
        context.hasEngine()
            ? context.ask(engine -> engine.history().runs(now))
            : History.runs(List.of(), now);
    RunLine run =
        number == 0
            ? chosen(runs, now, line -> line.id().equals(latest.id()))
            : chosen(runs, now, line -> line.number() == number);
    Supplier<Optional<Cluster>> settings =
        () ->
            (context.hasEngine()
                    ? context.ask(engine -> engine.history().settings(run))
                    : Optional.<Cluster>empty())
                .or(() -> now.view().settings(run));
    if (printFile) {
      String text =
          new StoredCluster(settings.get().orElseThrow(HistoryCommand::noSettings)).text(file);
      terminal.verbatim(text);
      terminal.object(Map.of("file", text));
      return 0;
    }
    History.Timeline timeline =
        context.hasEngine()
            ? context.ask(engine -> engine.history().timeline(run))
            : History.Timeline.NONE;
    HistoryView view = new HistoryView(runs, run, timeline);
    if (report == null) {
      terminal.lines(number == 0 ? view.list(all) : view.timeline(all));
    } else {
      requireApart(report);
      Map<String, String> outline =
          settings
              .get()
              .map(cluster -> new StoredCluster(cluster).outline(context.modules()))
              .orElse(Map.of());
      write(report, HistoryPage.of(file.name(), outline, run, timeline));
      terminal.line("Wrote " + report + ".");
    }
    terminal.object(view.json());
    return 0;
  }

  /**
   * Selects a run. A run that changed nothing is known only on this computer, so another computer
   * may have used the same number. In that case the run in the record wins, so that the number
   * means the same run on every computer.
   */
  private RunLine chosen(List<RunLine> runs, Situation now, Predicate<RunLine> test) {
    return runs.stream()
        .filter(test)
        .reduce((first, later) -> now.view().record().run(first.id()).isPresent() ? first : later)
        .orElseThrow(
            () ->
                new BadInput("There is no run " + number, "strixup history --all lists the runs."));
  }

  private static CannotContinue noSettings() {
    return new CannotContinue(
        "The cluster file of that run is not known", "", "Choose another run with --run.");
  }
}
