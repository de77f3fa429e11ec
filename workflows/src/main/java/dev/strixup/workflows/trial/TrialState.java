package dev.strixup.workflows.trial;

import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.UiDetails;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a trial has been told, and what it has done. */
final class TrialState {
  /** The step under which a trial's own events and problems are listed. */
  static final String STEP = "trial";

  private final Promise<String> cancellation;
  private final long startedAt = Workflow.currentTimeMillis();
  private Status.State state = Status.State.RUNNING;
  private long since = startedAt;
  private Status past = Status.unknown(startedAt);

  Optional<TrialSpec> order = Optional.empty();

  /** Whether the order names another state than the one that is being tried. */
  boolean edited;

  boolean leave;
  String child = "";
  List<StoredProblem> childParkedOn = List.of();

  /** Whether the old service has been touched, and not yet brought back. */
  boolean displaced;

  List<StoredProblem> causes = List.of();
  List<StoredProblem> outstanding = List.of();
  boolean proven;
  boolean refuted;
  boolean restored;

  TrialState(Promise<String> cancellation) {
    this.cancellation = cancellation;
  }

  TrialSpec order() {
    return order.orElseThrow();
  }

  boolean cancelled() {
    return cancellation.isCompleted();
  }

  boolean left() {
    return leave && cancelled();
  }

  /** Whether a service or a node has been started anew. */
  boolean hasRun() {
    return displaced || past.reboots() > 0;
  }

  boolean parked() {
    return state == Status.State.PARKED;
  }

  void enter(Status.State next) {
    state = next;
    since = Workflow.currentTimeMillis();
  }

  void absorb(Status ended) {
    past = TrialStatus.joined(past, ended);
    child = "";
    displaced |= ended.journal().stream().anyMatch(it -> order().displacing().contains(it.step()));
  }

  /** Only between children, so that the events' numbers stay as they were shown. */
  void log(String text) {
    List<Status.Event> journal = new ArrayList<>(past.journal());
    journal.add(
        new Status.Event(
            TrialStatus.lastEvent(past) + 1, Workflow.currentTimeMillis(), "all", STEP, text));
    past = status(journal);
    Workflow.setCurrentDetails("**Running**: " + UiDetails.text(text));
  }

  TrialStatus status() {
    return new TrialStatus(status(past.journal()), child, causes, refuted, cancelled(), restored);
  }

  private Status status(List<Status.Event> journal) {
    return new Status(
        state,
        startedAt,
        since,
        order.map(TrialSpec::digest).orElse(""),
        past.pass(),
        past.changes(),
        past.reboots(),
        past.cells(),
        parked() ? outstanding : List.of(),
        past.warnings(),
        past.notes(),
        past.tables(),
        journal);
  }
}
