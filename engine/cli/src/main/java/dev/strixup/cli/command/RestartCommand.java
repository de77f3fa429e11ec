package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.Move;
import dev.strixup.cli.workspace.OwnReboot;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.cli.workspace.RunStarter;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.Chores;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Restart the service, or the nodes, and prove it.",
      "It brings back the last good state, whatever the file says now."
    },
    footer = "%nExamples:%n  strixup restart%n  strixup restart --reboot --yes")
final class RestartCommand extends FileCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  boolean yes;

  @Option(names = "--reboot", description = "Reboot every node.")
  boolean reboot;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    RunKind kind = reboot ? RunKind.REBOOT : RunKind.RESTART;
    Move move = new Move(workspace, file, kind);
    return move.join().orElseGet(() -> restart(move, file, kind, workspace));
  }

  private int restart(Move move, ClusterFile file, RunKind kind, CommandContext workspace) {
    Terminal terminal = workspace.terminal();
    ClusterAccess access = move.logIn(move.proven().lastGood().orElseThrow());
    Cluster good = access.cluster();
    Applied bringUp = move.proven().again(good, move.last(), workspace.home(), workspace.modules());
    Applied next =
        reboot
            ? Chores.reboot(bringUp, access.boots())
            : Chores.restart(bringUp, workspace.modules());
    InteractiveLogin.toDropped(access.to(next.manifest()), terminal);
    if (checkIfPossible(file, workspace)
        .filter(now -> !new Difference(good, now.cluster()).none())
        .isPresent()) {
      terminal.note(
          "warning: the file differs from the last good state, which this brings back. To change it, use apply.");
    }
    String nodes = Words.nodes(good.nodeNames());
    terminal.tell(
        reboot
            ? "This reboots "
                + nodes
                + ", and proves the cluster again. An encrypted disk will want its passphrase."
            : "This stops the services on "
                + nodes
                + ", starts them, and proves them. A node that needs a reboot gets one.");
    if (workspace.underWay(file.name())) {
      terminal.tell("It ends the run that is parked.");
    }
    OwnReboot ownReboot =
        new OwnReboot(workspace, new StoredCluster(good).checked(workspace.modules()), access);
    boolean rebootsItself = ownReboot.due(node -> reboot);
    if (rebootsItself) {
      ownReboot.announce();
    }
    confirmUnless(yes, terminal);
    move.requireNoOtherSince();
    if (rebootsItself) {
      ownReboot.prepare();
    }
    workspace.cancelBench(file.name());
    RunStarter starter = new RunStarter(workspace, file.name());
    Optional<Run> before = starter.makeWay(kind);
    String id = starter.start(next, access);
    access.connections().close();
    return new RunFollower(workspace, file, id, kind).follow(before);
  }
}
