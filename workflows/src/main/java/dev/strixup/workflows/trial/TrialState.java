package dev.strixup.workflows.trial;

import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.UiDetails;
import dev.strixup.workflows.tune.Ranking;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A trial's inputs and its progress. */
final class TrialState {
  /** The step under which a trial's own events and problems are listed. */
  static final String STEP = "run";

  private final Promise<String> cancellation;
  private final long startedAt = Workflow.currentTimeMillis();
  private Status.State state = Status.State.RUNNING;
  private long since = startedAt;
  private Status past = Status.unknown(startedAt);

  Optional<TrialSpec> spec = Optional.empty();

  /** Whether the spec names a different state from the one that is being tried. */
  boolean edited;

  boolean leave;
  String child = "";
  String childId = "";

  /** Whether the old service has been touched, and not yet restored. */
  boolean displaced;

  List<StoredProblem> causes = List.of();
  List<StoredProblem> outstanding = List.of();
  List<StoredProblem> recordWarnings = List.of();

  /** Whether this attempt has a baseline, against which it tests new versions. */
  boolean tested;

  boolean proven;
  boolean refuted;
  boolean restored;
  @Nullable Ranking ranking;

  TrialState(Promise<String> cancellation) {
    this.cancellation = cancellation;
  }

  static boolean saysSuperseded(StoredProblem problem) {
    return problem.step().equals(Trial.SUPERSEDED);
  }

  TrialSpec spec() {
    return spec.orElseThrow();
  }

  void beginAttempt() {
    edited = false;
    tested = false;
    refuted = false;
    causes = List.of();
  }

  boolean cancelled() {
    return cancellation.isCompleted();
  }

  /** Whether the run was cancelled with a request to leave the nodes as they are. */
  boolean left() {
    return leave && cancelled();
  }

  /** Whether the attempt at the new state must stop. */
  boolean calledOff() {
    return cancelled() || edited;
  }

  /** Whether a restore is no longer wanted. */
  boolean overruled() {
    return cancelled() ? leave : edited;
  }

  boolean hasEditToTry() {
    return edited && !cancelled();
  }

  boolean superseded() {
    return causes.stream().anyMatch(TrialState::saysSuperseded);
  }

  /** Whether a service or a node has been restarted. */
  boolean hasRun() {
    return displaced || past.reboots() > 0;
  }

  /** Whether the last bring-up reached a step that replaces the old server. */
  boolean reachedServer() {
    return past.cells().stream()
        .anyMatch(
            cell ->
                cell.phase() != Status.Phase.PENDING && spec().displacing().contains(cell.step()));
  }

  boolean parked() {
    return state == Status.State.PARKED;
  }

  Status.State endState() {
    if (superseded()) {
      return Status.State.SUPERSEDED;
    }
    return cancelled() && !proven ? Status.State.CANCELLED : Status.State.DONE;
  }

  void enter(Status.State next) {
    state = next;
    since = Workflow.currentTimeMillis();
  }

  void absorb(Status ended) {
    past = TrialStatus.joined(past, ended);
    child = "";
    childId = "";
    displaced |= ended.journal().stream().anyMatch(it -> spec().displacing().contains(it.step()));
  }

  /**
   * Adds an event. Call this only between children, so that events keep the numbers already shown.
   */
  void log(String text) {
    List<Status.Event> journal = new ArrayList<>(past.journal());
    journal.add(
        new Status.Event(past.lastEvent() + 1, Workflow.currentTimeMillis(), "all", STEP, text));
    past = own(state, since, journal);
    Workflow.setCurrentDetails("**Running**: " + UiDetails.text(text));
  }

  TrialStatus status() {
    return status(own(state, since, past.journal()));
  }

  /**
   * The status that the trial would have if it entered the given state, with only its first events.
   */
  TrialStatus statusAs(Status.State next) {
    return status(
        own(next, Workflow.currentTimeMillis(), past.journal().stream().limit(20).toList()));
  }

  private TrialStatus status(Status own) {
    return new TrialStatus(own, child, childId, causes, refuted, cancelled(), restored, ranking);
  }

  private Status own(Status.State shown, long entered, List<Status.Event> journal) {
    return new Status(
        shown,
        startedAt,
        entered,
        spec.map(TrialSpec::digest).orElse(""),
        past.pass(),
        past.changes(),
        past.reboots(),
        past.cells(),
        shown == Status.State.PARKED ? outstanding : List.of(),
        Stream.concat(past.warnings().stream(), recordWarnings.stream()).distinct().toList(),
        past.notes(),
        past.tables(),
        journal);
  }
}
