package dev.strixup.cli.command;

import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.TableView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.cli.workspace.RunStarter;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.FullDisk;
import dev.strixup.runtime.cluster.Chore;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.runtime.nodes.Teardown;
import dev.strixup.runtime.nodes.TeardownKind;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.Chores;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {"Stop serving, and free the memory.", "apply brings it back."},
    footer =
        "%nExamples:%n  strixup down%n  strixup down --power-off%n  strixup down --purge --yes")
final class DownCommand extends FileCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  boolean yes;

  @Option(
      names = "--purge",
      description = "Also remove what strixup added, but never weights or your own edits.")
  boolean purge;

  @Option(names = "--power-off", description = "Then switch the nodes off.")
  boolean powerOff;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    Optional<Run> going = purge ? Optional.empty() : switchingOff(workspace, file.name());
    if (going.isPresent()) {
      return new RunFollower(workspace, going.get(), path.toString()).follow(going);
    }
    ClusterAccess access = workspace.logIn(file);
    Optional<String> noEngine = startEngine(workspace);
    RunStarter starter = new RunStarter(workspace, file.name());
    if (noEngine.isEmpty()) {
      workspace.abandonForeign(file.name());
      starter.requireNoMove();
    }
    if (powerOff && noEngine.isPresent()) {
      throw new CannotContinue(
          "Switching the nodes off needs the engine",
          noEngine.get(),
          "Leave --power-off out to stop serving without it.");
    }
    TeardownKind kind = purge ? TeardownKind.PURGE : TeardownKind.DOWN;
    Applied next = workspace.nextRun(access.cluster()).down(kind);
    InteractiveLogin.toDropped(access.to(next.manifest()), terminal);
    Teardown teardown = new Teardown(access.to(next.manifest()), workspace.modules(), kind);
    try {
      if (!yes) {
        ask(
            teardown,
            access.cluster(),
            noEngine.isEmpty() && workspace.underWay(file.name()),
            terminal);
      }
      if (noEngine.isPresent()) {
        // A worker may still be at a run, with the key that it read at its start.
        if (FullDisk.at(workspace.home()).isEmpty()) {
          workspace.engine().stop();
        }
        terminal.note(
            "warning: %s. So this goes on without the engine, and will be in no history. Cancel any run once that is fixed."
                .formatted(noEngine.get()));
        return withoutEngine(teardown, next, workspace);
      }
    } catch (Teardown.Failure failure) {
      throw ProblemView.failure(List.of(failure.problem()));
    }
    RunKind runKind = RunKind.of(next.manifest());
    workspace.cancelBench(file.name());
    Optional<Run> before = starter.makeWay(runKind);
    String id = starter.start(powerOff ? Chores.powerOff(next, access.boots()) : next, access);
    access.connections().close();
    return new RunFollower(workspace, file, id, runKind).follow(before);
  }

  /** Such a run is only followed: another plan would leave some of the nodes on. */
  private static Optional<Run> switchingOff(CommandContext workspace, String cluster) {
    return Applied.read(workspace.home(), cluster)
        .filter(last -> !last.done() && workspace.engine().serverRunning())
        .flatMap(last -> Optional.ofNullable(last.manifest().chore()))
        .filter(chore -> chore.kind() == Chore.Kind.POWER_OFF)
        .flatMap(chore -> workspace.latest(cluster))
        .filter(run -> run.kind().takesDown() && run.status().state() == Status.State.RUNNING);
  }

  /** Gives what keeps it from starting. */
  private static Optional<String> startEngine(CommandContext workspace) {
    try {
      workspace.startEngine();
      return Optional.empty();
    } catch (CannotContinue | BadInput broken) {
      return Optional.of(String.valueOf(broken.getMessage()));
    }
  }

  private void ask(Teardown teardown, Cluster cluster, boolean underWay, Terminal terminal) {
    List<String> planned = teardown.preview().stream().flatMap(DownCommand::lines).toList();
    planned.forEach(terminal::tell);
    ProblemView.warnings(teardown.warnings()).forEach(terminal::tell);
    if (powerOff) {
      terminal.tell(
          "This switches off "
              + Words.nodes(cluster.nodeNames())
              + ". strixup cannot switch a node on.");
    }
    if (underWay || powerOff || !planned.isEmpty()) {
      confirm(terminal, underWay ? "End the run that is under way, and go ahead?" : "Go ahead?");
    }
  }

  /** Whatever has become of the state folder, the cluster can be taken down. */
  private static int withoutEngine(Teardown teardown, Applied next, CommandContext workspace) {
    Terminal terminal = workspace.terminal();
    List<Teardown.Part> done = new ArrayList<>();
    teardown.perform(
        "strixup-down",
        part -> {
          lines(part).forEach(terminal::line);
          done.add(part);
        });
    if (FullDisk.at(workspace.home()).isEmpty()) {
      workspace.proven(next.cluster()).record(next, workspace.home());
      next.ended(workspace.home());
    }
    List<StoredTable> left = List.of(Tables.stored(Teardown.left(done)));
    int changes = done.stream().mapToInt(part -> part.changes().size()).sum();
    terminal.lines(ProblemView.warnings(teardown.warnings()));
    terminal.lines(TableView.text(left));
    terminal.line(
        "%s is down: %s.".formatted(next.manifest().name(), Words.count(changes, "change")));
    Map<String, Object> object = new TreeMap<>(Map.of("changes", changes));
    TableView.addTo(object, left);
    terminal.object(object);
    return 0;
  }

  private static Stream<String> lines(Teardown.Part part) {
    return part.changes().stream()
        .map(change -> "* %s [%s]: %s".formatted(part.node(), part.step(), change.summary()));
  }
}
