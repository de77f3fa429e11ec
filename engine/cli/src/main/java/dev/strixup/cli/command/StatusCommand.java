package dev.strixup.cli.command;

import com.fasterxml.jackson.databind.node.NullNode;
import dev.strixup.api.Problem;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.LiveView;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.TableView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.WatchView;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.LiveFollower;
import dev.strixup.cli.workspace.LiveLook;
import dev.strixup.cli.workspace.WatchLook;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Show the state of the nodes, the server and the latest run.",
    footer =
        "%nExamples:%n  strixup status cluster.yaml --json%n  strixup status --follow%n  timeout 20m strixup status --wait")
final class StatusCommand extends FileCommand {
  @Option(
      names = {"-f", "--follow"},
      description = "Keep updating the display until you press Ctrl-C.")
  boolean follow;

  @Option(names = "--wait", description = "Wait until the API answers, then exit with code 0.")
  boolean await;

  @Override
  int run(CommandContext context, Terminal terminal) {
    refuseIf(follow && json, "--follow and --json cannot be used together");
    refuseIf(follow && await, "--follow and --wait cannot be used together");
    if (follow || await) {
      context.requireOwnProcess();
    }
    ClusterFile file = context.read(path);
    WatchLook watch = new WatchLook(context);
    if (!follow) {
      context.wakeEngine();
    }
    ClusterAccess nodes = context.accessDespiteSettings(file);
    AsApplied cluster = AsApplied.of(context, nodes);
    if (follow) {
      new LiveFollower(context, cluster.access()).follow();
      return 0;
    }
    if (await) {
      LiveView live = new LiveFollower(context, cluster.access()).awaitApi();
      show(
          context,
          context
              .lookup()
              .requireRun(context.lookup().situation(context.lookup().record(nodes)), file),
          cluster,
          live,
          watch);
      return 0;
    }
    LiveLook look = new LiveLook(context, cluster.access());
    Run run = context.lookup().requireRun(context.lookup().situation(cluster.view()), file);
    show(context, run, cluster, look.view(), watch);
    return run.status().state() == Status.State.PARKED ? ExitCode.PARKED : 0;
  }

  private void show(
      CommandContext context, Run run, AsApplied cluster, LiveView live, WatchLook watches) {
    Terminal terminal = context.terminal();
    RunView view = context.lookup().view(run);
    List<StoredTable> tables = live.tables();
    Optional<Problem> edited = cluster.edited();
    WatchView watch =
        watches.view(
            WatchSpec.nameOf(context.home(), cluster.view().record()).orElse(run.cluster()));
    terminal.line(live.headline(cluster.downSince().isPresent()));
    terminal.line(view.inRetrospect());
    terminal.lines(watch.summary());
    terminal.lines(
        ProblemView.warnings(edited.map(it -> StoredProblems.at("", "", it)).stream().toList()));
    terminal.lines(TableView.text(tables));
    terminal.lines(TableView.text(view.agedTables()));
    terminal.lines(view.pending(path.toString()));
    terminal.line("");
    terminal.lines(view.link());

    Map<String, Object> object = view.json();
    object.put("serving", live.serving());
    object.put("fileDiffers", edited.isPresent());
    object.put("watch", watch.spec().isPresent() ? watch.json() : NullNode.getInstance());
    TableView.addReadings(object, tables);
    object.put("models", live.modelsAsJson());
    object.putIfAbsent("usage", List.of());
    terminal.object(object);
  }
}
