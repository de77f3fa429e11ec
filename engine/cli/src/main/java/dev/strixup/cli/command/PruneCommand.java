package dev.strixup.cli.command;

import dev.strixup.api.Sizes;
import dev.strixup.cli.view.DiskView;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.RunKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Delete model weights and images that are no longer needed.",
      "It keeps what the services use, what rollback needs, and anything that strixup did"
          + " not download."
    },
    footer = "%nExample:%n  strixup prune cluster.yaml")
final class PruneCommand extends RunCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    ClusterAccess access = context.logIn(file);
    Submission submission = new Submission(context, file, access, RunKind.PRUNE);
    return submission.join().orElseGet(() -> prune(submission, access, context, terminal));
  }

  private int prune(
      Submission submission, ClusterAccess access, CommandContext context, Terminal terminal) {
    String name = access.cluster().name();
    DiskUse.Reading reading =
        DiskUse.of(access, context.modules(), submission.situation().states()).read(module -> true);
    ProblemView.warnings(reading.unread()).forEach(terminal::tell);
    DiskView unused = new DiskView(reading.unused());
    if (unused.all().isEmpty()) {
      terminal.line("There is nothing to free on " + name + ".");
      terminal.object(new TreeMap<>(Map.of("name", name, "freedBytes", 0)));
      return 0;
    }
    List<String> lines = new ArrayList<>(unused.byKind("To be deleted").stream().skip(1).toList());
    lines.add("That frees " + Sizes.inWords(unused.bytes()) + ".");
    return submission.perform(
        new Request.Prune(reading.unused().stream().map(DiskUse.Held::deletion).toList()),
        next -> Submission.Preview.of(lines),
        yes,
        false);
  }
}
