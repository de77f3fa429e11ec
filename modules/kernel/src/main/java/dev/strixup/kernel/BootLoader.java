package dev.strixup.kernel;

import dev.strixup.api.Change;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;

/** Where a distribution keeps the arguments for the next boot. */
sealed interface BootLoader permits Grubby, GrubDropIn {
  /** A saved command line, with a description of its location for the user. */
  record Saved(String place, CommandLine line) {}

  /**
   * Returns the next boot's command line, then the lines from which a kernel update rebuilds it.
   */
  List<Saved> saved();

  /** The changes that would save the arguments in every place. */
  List<Change> save(WantedArguments wanted);

  Removal removal();

  static Optional<BootLoader> from(Node node, BatchRead batch) {
    return Grubby.from(node, batch).or(() -> GrubDropIn.from(batch));
  }
}
