package dev.strixup.cli.command;

import dev.strixup.runtime.BadInput;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** A command that takes a cluster file. */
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
}
