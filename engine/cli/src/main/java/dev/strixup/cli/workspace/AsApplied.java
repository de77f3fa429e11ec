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
 * The cluster that {@code status} and {@code doctor} look at: the one that was applied, whatever
 * the file has become since. A cluster that was never applied is as its file says.
 *
 * @param edited says so, if the file differs
 * @param downSince when the cluster was taken down, if it was
 */
public record AsApplied(
    RecordView view, ClusterAccess access, Optional<Problem> edited, Optional<Long> downSince) {

  /** A file with no sections stands for one whose settings no longer pass. */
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
    // A run that did not end may have changed anything or nothing, so the file is as good a guide.
    boolean byFile = !applied.done() && !file.cluster().sections().isEmpty();
    Problem edited =
        new Problem(
            "The file differs from what was applied at " + Words.date(applied.at()),
            "In " + String.join(", ", difference.keys()),
            byFile
                ? "That run has not ended well, so this is about the file as it is now."
                : "This is about what was applied. strixup plan shows what the file would change.");
    ClusterAccess access =
        byFile ? file : difference.replanned(context.modules()).map(file::to).orElse(file);
    return new AsApplied(view, access, Optional.of(edited), Optional.empty());
  }
}
