package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.Move;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.FileEdit;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.runtime.runs.Trials;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {"Return to the proven state before this one.", "It needs no internet."},
    footer = "%nExample:%n  strixup rollback cluster.yaml")
final class RollbackCommand extends FileCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  boolean yes;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    Move move = new Move(workspace, file, RunKind.ROLLBACK);
    int exit = move.join().orElseGet(() -> rollBack(move, file, terminal));
    Optional<ClusterFile.Checked> checked = checkIfPossible(file, workspace);
    if (exit == 0 && checked.isPresent()) {
      Cluster now = checked.get().cluster();
      workspace
          .proven(now)
          .lastGood()
          .filter(good -> !new Difference(good, now).none())
          .ifPresent(good -> lines(FileEdit.of(file, now, good)).forEach(terminal::tell));
    }
    return exit;
  }

  private int rollBack(Move move, ClusterFile file, Terminal terminal) {
    Optional<Cluster> before = move.proven().before(move.last());
    if (before.isEmpty()) {
      return move.current(file.name() + " has no proven state before this one.");
    }
    return move.perform(
        move.logIn(before.get()), Trials::rollback, false, () -> confirmUnless(yes, terminal));
  }

  private List<String> lines(List<FileEdit> edits) {
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.add("The file asks for another state. So that apply keeps this one, change it:");
    for (FileEdit edit : edits) {
      String indent = edit.section().isEmpty() ? "" : "  ";
      lines.add(edit.line() == 0 ? path + ", at its end" : path + ":" + edit.line());
      edit.remove().lines().forEach(line -> lines.add(Style.RED.on("  - " + indent + line)));
      edit.add().lines().forEach(line -> lines.add(Style.GREEN.on("  + " + indent + line)));
    }
    return lines;
  }
}
