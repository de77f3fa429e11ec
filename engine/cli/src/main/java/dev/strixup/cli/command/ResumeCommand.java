package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.state.RunKind;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    description = "Continue a parked run, and follow it.",
    footer = "%nExample:%n  strixup resume cluster.yaml")
final class ResumeCommand extends FollowingCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    Run run = context.lookup().runToSteer(file);
    RunFollower follower = new RunFollower(context, run, path);
    if (!run.open()) {
      return follower.report(run, List.of());
    }
    Optional<ClusterFile.Checked> checked = context.checkIfPossible(file);
    if (checked.isPresent()) {
      String digest = NextRun.digest(RunKind.APPLY, checked.get().cluster(), List.of());
      if (run.kind() == RunKind.APPLY
          && !run.line().earlier()
          && !digest.equals(run.status().digest())) {
        terminal.note(
            "warning: the run continues with its existing plan. To use the current file"
                + " and bundles, run apply.");
      }
      ClusterAccess access = context.access(checked.get());
      if (terminal.keyboard()) {
        new InteractiveLogin(access, terminal).attempt();
        access.connections().close();
      }
      access.handover().deliver();
    }
    context.ask(runs -> runs.resume(run));
    return follower.follow(run.status().lastEvent());
  }
}
