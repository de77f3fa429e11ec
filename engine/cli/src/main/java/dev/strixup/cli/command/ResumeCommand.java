package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    description = "Continue a parked run, and follow it.",
    footer = "%nExample:%n  strixup resume cluster.yaml")
final class ResumeCommand extends FileCommand {
  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    Run run = workspace.requireRun(file);
    RunFollower follower = new RunFollower(workspace, run, path.toString());
    if (!run.open()) {
      return follower.report(run);
    }
    Optional<ClusterFile.Checked> checked = checkIfPossible(file, workspace);
    if (checked.isPresent()) {
      Cluster now =
          workspace.nextRun(checked.get().cluster()).apply(workspace.modules()).manifest();
      if (run.kind() == RunKind.APPLY && !now.digest().equals(run.status().digest())) {
        terminal.note(
            "warning: the run goes on with the plan that it has. To hand it the file and the bundles as they are now, use apply.");
      }
      ClusterAccess access = workspace.access(checked.get());
      if (terminal.keyboard()) {
        new InteractiveLogin(access, terminal).attempt();
        access.connections().close();
      }
      access.handover().deliver();
    }
    workspace.tell(runs -> runs.resume(file.name()));
    return follower.follow(Optional.of(run));
  }
}
