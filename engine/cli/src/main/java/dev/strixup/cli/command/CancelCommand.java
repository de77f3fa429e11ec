package dev.strixup.cli.command;

import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.runs.Run;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "End the run, and any benchmark.",
      "The current change finishes first. If the run has taken the service down, or is an upgrade, a rollback or a search, the last good state is brought back."
    },
    footer = "%nExample:%n  strixup cancel cluster.yaml")
final class CancelCommand extends FileCommand {
  @Option(names = "--no-restore", description = "Leave the nodes as they are.")
  boolean noRestore;

  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    boolean abandoned = context.lookup().abandonForeign(file.name());
    boolean measuring =
        context.hasEngine() && context.ask(runs -> runs.benches(file.name()).cancel());
    if (measuring) {
      terminal.line("Cancelled the benchmark.");
    }
    Run run = context.lookup().runToSteer(file);
    if (!run.open() && !abandoned && !measuring) {
      terminal.line("No run is under way.");
    }
    RunFollower follower = new RunFollower(context, run, path);
    Run ended = run.open() ? follower.cancel(!noRestore) : run;
    if (ended.open()) {
      return follower.report(ended, List.of());
    }
    RunView view = context.lookup().view(ended);
    terminal.line(view.headline());
    terminal.object(view.json());
    return 0;
  }
}
