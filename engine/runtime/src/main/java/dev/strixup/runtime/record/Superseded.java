package dev.strixup.runtime.record;

import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.trial.Trial;
import java.util.Optional;

/** Another run has changed the cluster since this one was planned. */
public final class Superseded extends RuntimeException {
  private final String evidence;

  Superseded(Optional<ClusterRecord> now) {
    super("Another run has changed the cluster in the meantime");
    evidence =
        now.flatMap(ClusterRecord::lastRun)
            .map(run -> "It was changed by run %d (%s)".formatted(run.number(), run.kind().word()))
            .orElse("The nodes no longer have the cluster's record");
  }

  public StoredProblem problem() {
    return new StoredProblem(
        "",
        Trial.SUPERSEDED,
        String.valueOf(getMessage()),
        evidence,
        "See strixup status, and run the command again if you still want this change.");
  }
}
