package dev.strixup.cli.command;

import dev.strixup.cli.view.PlacementView;
import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.RunPlanner;
import dev.strixup.runtime.state.Applied;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "Show what apply would change.",
    footer = "%nExample:%n  strixup plan cluster.yaml")
final class PlanCommand extends FileCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterAccess access = context.logIn(context.read(path));
    RunPlanner planner =
        new RunPlanner(context.lookup().record(access).requireOwn(), access, context.modules());
    NextRun next = new Request.Apply(access.cluster(), true).plan(planner);
    PlanView plan = context.dryRun(access.to(next.manifest()));
    PlacementView placement =
        new PlacementView(
            next.manifest().cluster(), planner.view().states().lastApplied().map(Applied::cluster));
    terminal.lines(placement.text());
    terminal.lines(plan.text());
    next.warning().ifPresent(terminal::note);
    Map<String, Object> object = new LinkedHashMap<>(plan.json());
    placement.addTo(object);
    terminal.object(object);
    return 0;
  }
}
