package dev.strixup.workflows.trial;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.tune.Ranking;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The status of a run.
 *
 * @param own the run's own state, with the totals and events of the children that have ended
 * @param child the first run id of the running child, or empty
 * @param childId that child's workflow id
 * @param causes why the new state was abandoned
 * @param refuted whether an upgrade's new state has run, and failed
 * @param cancelled whether the run has been cancelled, and so tries nothing new
 * @param restored whether the last good state has since been restored and proven
 * @param ranking the results of the run's search, if it has one
 */
public record TrialStatus(
    Status own,
    String child,
    String childId,
    List<StoredProblem> causes,
    boolean refuted,
    boolean cancelled,
    boolean restored,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Ranking ranking) {
  private static final int JOURNAL_LENGTH = 300;

  /** Creates the status of a run that has no children and no causes. */
  public static TrialStatus of(Status own) {
    return new TrialStatus(own, "", "", List.of(), false, false, false, null);
  }

  /** Whether the run reached the requested state. */
  public boolean succeeded() {
    return own.state() == Status.State.DONE && causes.isEmpty() && !restored;
  }

  public TrialStatus with(Status other) {
    return new TrialStatus(other, child, childId, causes, refuted, cancelled, restored, ranking);
  }

  /** Merges a child's status into the run's. */
  public static Status joined(Status own, Status child) {
    int last = own.lastEvent();
    List<Status.Event> journal = new ArrayList<>(own.journal());
    for (Status.Event event : child.journal()) {
      journal.add(
          new Status.Event(
              last + event.number(), event.at(), event.node(), event.step(), event.text()));
    }
    return new Status(
        own.state(),
        own.startedAt(),
        own.since(),
        own.digest(),
        own.pass() + child.pass(),
        own.changes() + child.changes(),
        own.reboots() + child.reboots(),
        child.cells(),
        child.outstanding(),
        child.warnings(),
        child.notes(),
        child.tables(),
        List.copyOf(journal.subList(Math.max(0, journal.size() - JOURNAL_LENGTH), journal.size())));
  }
}
