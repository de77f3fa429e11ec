package dev.strixup.cli.command;

import dev.strixup.api.Sizes;
import dev.strixup.cli.view.DiskView;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.cli.workspace.RunStarter;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.runs.Chores;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Free the disk of weights and images that are no longer needed.",
      "It keeps what services use, what rollback needs, and all that strixup did not fetch."
    },
    footer = "%nExample:%n  strixup prune cluster.yaml")
final class PruneCommand extends FileCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  boolean yes;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    RunStarter starter = new RunStarter(workspace, file.name());
    Optional<Run> latest = starter.requireNoOther(RunKind.PRUNE);
    if (latest.filter(run -> run.open() && run.kind() == RunKind.PRUNE).isPresent()) {
      return new RunFollower(workspace, latest.get(), path.toString()).follow(latest);
    }
    ClusterAccess access = workspace.logIn(file);
    DiskUse disks = workspace.diskUse(access);
    DiskUse.Reading reading = disks.read(module -> true);
    ProblemView.warnings(reading.unread()).forEach(terminal::tell);
    DiskView unused = new DiskView(reading.unused());
    if (unused.all().isEmpty()) {
      terminal.line("There is nothing to free on " + file.name() + ".");
      terminal.object(new TreeMap<>(Map.of("name", file.name(), "freedBytes", 0)));
      return 0;
    }
    terminal.tell(unused.byKind("To be deleted").stream().skip(1).toList());
    terminal.tell("That frees " + Sizes.inWords(unused.bytes()) + ".");
    latest
        .filter(Run::open)
        .map(run -> run.kind() == RunKind.MEND ? "restart" : run.kind().command())
        .ifPresent(
            again ->
                terminal.tell(
                    "It ends the run that is parked; strixup " + again + " starts that again."));
    confirmUnless(yes, terminal);
    starter.requireNoneSince(latest, RunKind.PRUNE);
    String id =
        starter.startAside(Chores.prune(access.cluster(), disks.spared(), disks.former()), access);
    access.connections().close();
    return new RunFollower(workspace, file, id, RunKind.PRUNE).follow(Optional.empty());
  }
}
