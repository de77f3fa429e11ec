package dev.strixup.cli.command;

import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import picocli.CommandLine.Command;

@Command(
    description = "Show what apply would change.",
    footer = "%nExample:%n  strixup plan cluster.yaml")
final class PlanCommand extends FileCommand {
  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterAccess access = workspace.logIn(workspace.read(path));
    Cluster manifest = workspace.nextRun(access.cluster()).apply(workspace.modules()).manifest();
    PlanView plan =
        workspace.survey(access.to(manifest.at(workspace.proven(manifest).owed(), false)));
    terminal.lines(plan.text());
    terminal.object(plan.json());
    return 0;
  }
}
