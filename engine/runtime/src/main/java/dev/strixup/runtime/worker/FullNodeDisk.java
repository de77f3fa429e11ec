package dev.strixup.runtime.worker;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.ssh.Connection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks for a full disk whenever a step fails, because programs report one in many ways or not at
 * all.
 */
final class FullNodeDisk {
  private static final Command FREE =
      Command.of("df", "--output=avail,target", ".", "/", "/var", "/tmp");

  /** Under 1,000 KiB. */
  private static final Pattern FULL = Pattern.compile("(?m)^ *\\d{1,3} (/.*)$");

  private FullNodeDisk() {}

  /** Adds the full disk to the finding, if that is a failure which does not mention it yet. */
  static Finding explain(Finding finding, boolean didNotTake, Connection node) {
    if (finding instanceof Finding.NeedsOperator stuck) {
      return new Finding.NeedsOperator(
          Stream.concat(on(node, stuck.problems()).stream(), stuck.problems().stream()).toList());
    }
    return didNotTake && finding instanceof Finding.Drift drift && drift.cause().isEmpty()
        ? on(node, List.of()).map(drift::because).orElse(drift)
        : finding;
  }

  private static Optional<Problem> on(Connection node, List<Problem> found) {
    List<String> mounts =
        FULL.matcher(node.run(FREE).stdout())
            .results()
            .map(line -> line.group(1))
            .distinct()
            .filter(mount -> found.stream().noneMatch(problem -> names(problem, mount)))
            .toList();
    return mounts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "The disk mounted at " + String.join(", ", mounts) + " is full",
                "",
                "Free some space on it, then resume."));
  }

  /** Whether the problem already names the mount point, as a step that detects a full disk does. */
  private static boolean names(Problem problem, String mount) {
    return Pattern.compile("mounted at(?: /\\S*)*? " + Pattern.quote(mount) + "(?!\\S)")
        .matcher(problem.problem() + "\n" + problem.evidence())
        .find();
  }
}
