package dev.strixup.cli.command;

import dev.strixup.cli.relay.CommandClient;
import dev.strixup.cli.relay.CommandServer;
import dev.strixup.cli.relay.InWorker;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.worker.WorkerProcess;
import picocli.CommandLine.Command;

@Command(
    description = "Run the worker in the foreground, for example in a container.",
    footer = "%nExample:%n  TEMPORAL_ADDRESS=127.0.0.1:7233 strixup worker")
final class WorkerCommand extends LeafCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    Home home = context.home();
    WorkerProcess.run(
        home,
        terminal::note,
        worker ->
            CommandServer.start(
                CommandClient.socket(home),
                (request, caller) -> InWorker.run(home, worker, request, caller, Invocation::run)));
    return 0;
  }
}
