package dev.strixup.cli.workspace;

import dev.strixup.api.Problem;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Applied;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The cluster that {@code status} and {@code doctor} look at: the one that was applied, whatever
 * the file has become since. A cluster that was never applied is as its file says.
 *
 * @param edited says so, if the file differs
 * @param downSince when the cluster was taken down, if it was
 */
public record AsApplied(ClusterAccess access, Optional<Problem> edited, Optional<Long> downSince) {
  public static AsApplied of(CommandContext workspace, ClusterFile.Checked checked) {
    ClusterAccess access = workspace.access(checked);
    Optional<Applied> found =
        workspace
            .applied(checked.cluster().name())
            .filter(last -> last.sharesANodeWith(checked.cluster()));
    if (found.isEmpty() || found.get().takenDown()) {
      return new AsApplied(access, Optional.empty(), found.map(Applied::at));
    }
    Difference difference = new Difference(found.get().cluster(), checked.cluster());
    if (difference.keys().isEmpty()) {
      return new AsApplied(access, Optional.empty(), Optional.empty());
    }
    Problem edited =
        new Problem(
            "The file differs from what was applied at " + Words.date(found.get().at()),
            "In " + String.join(", ", difference.keys()),
            "This is about what was applied. strixup plan shows what the file would change.");
    if (!found.get().done()) {
      // A run that did not end may have changed anything or nothing, so the file is as good a
      // guide.
      return new AsApplied(access, Optional.of(unfinished(edited)), Optional.empty());
    }
    return new AsApplied(
        difference.replanned(workspace.modules()).map(access::to).orElse(access),
        Optional.of(edited),
        Optional.empty());
  }

  /** For a file whose settings no longer pass. */
  public static Optional<AsApplied> despiteTheFile(CommandContext workspace, String name) {
    Problem edited =
        new Problem(
            "The file is not the one that was applied", "", "This is about what was applied.");
    return workspace
        .applied(name)
        .flatMap(
            last -> new Difference(last.cluster(), last.cluster()).replanned(workspace.modules()))
        .map(
            cluster ->
                workspace.access(new ClusterFile.Checked(cluster, Map.of(), List.of(), List.of())))
        .map(access -> new AsApplied(access, Optional.of(edited), Optional.empty()));
  }

  private static Problem unfinished(Problem edited) {
    return new Problem(
        edited.problem(),
        edited.evidence(),
        "That run has not ended well, so this is about the file as it is now.");
  }
}
