package dev.strixup.cli.command;

import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.cluster.ClusterFile;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** A command about one cluster file. */
abstract class FileCommand extends LeafCommand {
  static final Path USUAL = Path.of("cluster.yaml");

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The cluster file (default: cluster.yaml).")
  Path path = USUAL;

  void requireApart(Path report) {
    if (report.toAbsolutePath().normalize().equals(path.toAbsolutePath().normalize())) {
      throw new BadInput(
          "The report would overwrite the cluster file", "Name another file after --report.");
    }
  }

  /** For a command that must work on a run whatever has become of the file's settings. */
  static Optional<ClusterFile.Checked> checkIfPossible(ClusterFile file, CommandContext workspace) {
    try {
      return Optional.of(workspace.check(file));
    } catch (BadInput bad) {
      workspace.terminal().note("warning: " + bad.getMessage());
      return Optional.empty();
    }
  }
}
