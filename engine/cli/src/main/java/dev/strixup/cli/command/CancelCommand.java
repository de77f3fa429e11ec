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
      "Cancel the current run and any benchmark.",
      "The current change finishes first. If the run has stopped the service, or is an"
          + " upgrade, rollback or tune, the last good state is restored."
    },
    footer = "%nExample:%n  strixup cancel cluster.yaml")
final class CancelCommand extends FileCommand {
  @Option(names = "--no-restore", description = "Do not restore the last good state.")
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
      terminal.line("No run is in progress.");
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
