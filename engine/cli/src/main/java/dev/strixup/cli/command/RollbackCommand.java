package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.FileEdit;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.RunKind;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = {"Roll back to the previous proven state.", "It needs no internet access."},
    footer = "%nExample:%n  strixup rollback cluster.yaml")
final class RollbackCommand extends RunCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    Submission submission = Submission.fromRecord(context, file, RunKind.ROLLBACK);
    int exit = submission.join().orElseGet(() -> rollBack(submission, file, context));
    Cluster now = submission.situation().view().known().file();
    if (exit == 0 && !now.sections().isEmpty()) {
      submission
          .statesNow()
          .lastGood()
          .filter(good -> !new Difference(good, now).none())
          .ifPresent(
              good ->
                  lines(FileEdit.of(file, now, good), new Difference(good, now))
                      .forEach(terminal::tell));
    }
    return exit;
  }

  private int rollBack(Submission submission, ClusterFile file, CommandContext context) {
    submission.lastGood();
    if (submission.situation().states().rollbackTarget().isEmpty()) {
      return submission.current(file.name() + " has no proven state before this one.");
    }
    ClusterAccess access =
        submission.logIn(() -> submission.situation().states().rollbackTarget().orElseThrow());
    return submission.perform(
        new Request.Rollback(),
        next ->
            Submission.Preview.ofMove(
                "Back: ", next, context.dryRun(access.to(next.manifest())), false),
        yes,
        false);
  }

  private List<String> lines(List<FileEdit> edits, Difference difference) {
    if (edits.isEmpty()) {
      return List.of(
          "",
          "This state predates the current default of %s. The next apply would use that default."
              .formatted(String.join(", ", difference.keys())),
          "To keep the state, set that key. strixup schema --markdown describes it.");
    }
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.add("The file describes a different state. To make apply keep this one, edit it:");
    for (FileEdit edit : edits) {
      String indent = edit.section().isEmpty() ? "" : "  ";
      lines.add(edit.line() == 0 ? path + ", at its end" : path + ":" + edit.line());
      edit.remove()
          .lines()
          .forEach(line -> lines.add(Terminal.Style.RED.on("  - " + indent + line)));
      edit.add()
          .lines()
          .forEach(line -> lines.add(Terminal.Style.GREEN.on("  + " + indent + line)));
    }
    return lines;
  }
}
