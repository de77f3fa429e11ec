package dev.strixup.cli;

import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.worker.WorkerProcess;
import picocli.CommandLine.Command;

@Command(
    description = "Run the worker in the foreground, as a container does.",
    footer = "%nExample:%n  TEMPORAL_ADDRESS=127.0.0.1:7233 strixup worker")
final class WorkerCommand extends Action {
  @Override
  int run(Workspace workspace, Terminal terminal) {
    WorkerProcess.run(workspace.home(), terminal::note);
    return 0;
  }
}
