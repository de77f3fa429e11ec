package dev.strixup.cli.command;

import dev.strixup.cli.view.PlacementView;
import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.RunPlanner;
import dev.strixup.runtime.state.Applied;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;

@Command(
    description = "Show what apply would change.",
    footer = "%nExample:%n  strixup plan cluster.yaml")
final class PlanCommand extends FileCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterAccess access = context.access(context.check(path));
    Set<Integer> absent = new InteractiveLogin(access, terminal).requireHead();
    RunPlanner planner =
        new RunPlanner(context.lookup().record(access).requireOwn(), access, context.modules());
    NextRun next = new Request.Apply(access.cluster(), true).plan(planner);
    PlanView plan =
        new PlanView(
            DryRun.of(
                access.to(next.manifest()), context.modules(), DryRun.Reach.AS_A_RUN, absent));
    PlacementView placement =
        new PlacementView(
            next.manifest().cluster(), planner.view().states().lastApplied().map(Applied::cluster));
    terminal.lines(placement.text());
    terminal.lines(plan.text());
    next.warning().ifPresent(terminal::note);
    Map<String, Object> object = new LinkedHashMap<>(plan.json());
    placement.addTo(object);
    object.put("outOfReach", absent.stream().map(access.cluster().nodeNames()::get).toList());
    terminal.object(object);
    return 0;
  }
}
