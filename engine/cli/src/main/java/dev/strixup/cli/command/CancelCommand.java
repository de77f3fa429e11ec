package dev.strixup.cli.command;

import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.runs.Run;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "End the run, and any benchmark.",
      "A change in hand is finished. If it has taken the service down, or is an upgrade or a rollback, the last good state is brought back."
    },
    footer = "%nExample:%n  strixup cancel cluster.yaml")
final class CancelCommand extends FileCommand {
  @Option(names = "--no-restore", description = "Leave the nodes as they are.")
  boolean noRestore;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    boolean abandoned = workspace.abandonForeign(file.name());
    boolean measuring = workspace.cancelBench(file.name());
    Run run = workspace.requireRun(file);
    if (!run.open() && !abandoned && !measuring) {
      terminal.line("No run is under way.");
    }
    RunFollower follower = new RunFollower(workspace, run, path.toString());
    Run ended = noRestore ? follower.leave() : follower.cancel();
    if (ended.open()) {
      return follower.report(ended);
    }
    RunView view = workspace.view(ended);
    terminal.line(view.headline());
    terminal.object(view.json());
    return 0;
  }
}
