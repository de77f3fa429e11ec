package dev.strixup.cli.workspace;

import dev.strixup.api.Problem;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.placement.Placer;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.state.Applied;
import java.util.Optional;

/**
 * The cluster that {@code status} and {@code doctor} inspect: the one that was last applied, even
 * if the file has changed since. If it was never applied, the file describes it.
 *
 * @param edited a warning, present if the file differs from what was applied
 * @param downSince when the cluster was taken down, if it was
 */
public record AsApplied(
    RecordView view, ClusterAccess access, Optional<Problem> edited, Optional<Long> downSince) {

  /**
   * Reads the applied cluster. A file with no sections represents one whose settings are no longer
   * valid.
   */
  public static AsApplied of(CommandContext context, ClusterAccess unplaced) {
    RecordView view = context.lookup().logInAndRead(unplaced);
    ClusterAccess file =
        unplaced.to(new Placer(unplaced, context.modules(), view.states()).asApplied());
    view.foreign().ifPresent(claim -> context.terminal().note("warning: " + claim.problem()));
    Optional<Applied> found = view.states().lastApplied();
    if (found.isEmpty() || found.get().takenDown()) {
      return new AsApplied(view, file, Optional.empty(), found.map(Applied::at));
    }
    Applied applied = found.get();
    Difference difference = new Difference(applied.cluster(), file.cluster());
    if (difference.none()) {
      return new AsApplied(view, file, Optional.empty(), Optional.empty());
    }
    // An unfinished run may have changed anything or nothing, so the file is an equally good guide.
    boolean byFile = !applied.done() && !file.cluster().sections().isEmpty();
    Problem edited =
        new Problem(
            "The file differs from what was applied at " + Words.date(applied.at()),
            "In " + String.join(", ", difference.keys()),
            byFile
                ? "That run has not succeeded, so this report is based on the current file."
                : "This report is based on what was applied. strixup plan shows what the"
                    + " file would change.");
    ClusterAccess access =
        byFile ? file : difference.replanned(context.modules()).map(file::to).orElse(file);
    return new AsApplied(view, access, Optional.of(edited), Optional.empty());
  }
}
