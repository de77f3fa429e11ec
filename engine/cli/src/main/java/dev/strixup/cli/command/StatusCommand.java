package dev.strixup.cli.command;

import dev.strixup.api.Problem;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.LiveView;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.TableView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.LiveFollower;
import dev.strixup.cli.workspace.LiveLook;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Show the nodes and the server now, and the latest run.",
    footer =
        "%nExamples:%n  strixup status cluster.yaml --json%n  strixup status --follow%n  timeout 20m strixup status --wait")
final class StatusCommand extends FileCommand {
  @Option(
      names = {"-f", "--follow"},
      description = "Keep showing the nodes and the server, until Ctrl-C.")
  boolean follow;

  @Option(
      names = "--wait",
      description = "Return only when the API answers, and then with exit code 0.")
  boolean await;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    refuseIf(follow && json, "--follow has no end, so it cannot give one JSON object");
    refuseIf(follow && await, "--follow and --wait exclude each other");
    if (follow || await) {
      workspace.requireOwnProcess();
    }
    ClusterFile file = workspace.read(path);
    if (!follow) {
      workspace.wakeEngine();
    }
    Optional<AsApplied> cluster =
        checkIfPossible(file, workspace)
            .map(checked -> AsApplied.of(workspace, checked))
            .or(() -> AsApplied.despiteTheFile(workspace, file.name()));
    if (follow || await) {
      LiveFollower follower =
          new LiveFollower(
              workspace,
              cluster
                  .map(AsApplied::access)
                  .orElseGet(() -> workspace.access(workspace.check(file))));
      if (follow) {
        follower.follow();
      } else {
        Optional<LiveView> live = Optional.of(follower.awaitApi());
        show(workspace, workspace.requireRun(file), cluster, live);
      }
      return 0;
    }
    Optional<LiveLook> look = cluster.map(applied -> new LiveLook(workspace, applied.access()));
    Run run = workspace.requireRun(file);
    show(workspace, run, cluster, look.map(LiveLook::view));
    return run.status().state() == Status.State.PARKED ? ExitCode.PARKED : 0;
  }

  private void show(
      CommandContext workspace, Run run, Optional<AsApplied> cluster, Optional<LiveView> live) {
    Terminal terminal = workspace.terminal();
    RunView view = workspace.view(run);
    List<StoredTable> tables = live.map(LiveView::tables).orElse(List.of());
    Optional<Problem> edited = cluster.flatMap(AsApplied::edited);
    boolean takenDown =
        run.kind() == RunKind.PRUNE
            ? cluster.flatMap(AsApplied::downSince).isPresent()
            : run.kind().takesDown() && run.succeeded();

    live.ifPresent(now -> terminal.line(now.headline(takenDown)));
    terminal.line(view.inRetrospect());
    terminal.lines(
        ProblemView.warnings(edited.map(it -> StoredProblems.at("", "", it)).stream().toList()));
    terminal.lines(TableView.text(tables));
    terminal.lines(TableView.text(view.agedTables()));
    terminal.lines(view.pending(path.toString()));
    terminal.line("");
    terminal.lines(view.link());

    Map<String, Object> object = view.json();
    object.put("serving", live.filter(LiveView::serving).isPresent());
    object.put("fileDiffers", edited.isPresent());
    TableView.addReadings(object, tables);
    object.putIfAbsent("usage", List.of());
    terminal.object(object);
  }
}
