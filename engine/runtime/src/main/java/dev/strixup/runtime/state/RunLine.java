package dev.strixup.runtime.state;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.trial.Trial;
import dev.strixup.workflows.trial.TrialStatus;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run, as {@code history} lists it. Times are epoch milliseconds.
 *
 * @param id the run id of its first execution, in the engine that ran it
 * @param endedAt 0 while it is open
 * @param failed whether it ended because of a fault, rather than at a user's request
 * @param restored whether its change was abandoned and the last good state restored
 * @param why that fault, or what the run was last parked on; or empty
 * @param settings its target state, which only the record stores
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RunLine(
    int number,
    String id,
    String workflowId,
    RunLabels labels,
    long startedAt,
    long endedAt,
    Status.State state,
    boolean failed,
    boolean restored,
    String why,
    @Nullable Cluster settings) {

  public RunLine {
    requireNonNull(id);
    requireNonNull(labels.kind());
    requireNonNull(state);
  }

  public static RunLine running(
      int number, String id, String workflowId, RunLabels labels, long startedAt) {
    return new RunLine(
        number, id, workflowId, labels, startedAt, 0, Status.State.RUNNING, false, false, "", null);
  }

  /**
   * Merges the lines, and sorts them by start time. If two describe the same run, the later one
   * wins.
   */
  public static List<RunLine> merged(Stream<RunLine> lines) {
    Map<String, RunLine> byId = new LinkedHashMap<>();
    lines.forEachOrdered(
        line ->
            byId.merge(
                line.id,
                line,
                (first, later) -> later.number == 0 ? later.numbered(first.number) : later));
    return byId.values().stream().sorted(Comparator.comparingLong(RunLine::startedAt)).toList();
  }

  public RunKind kind() {
    return labels.kind();
  }

  /** Whether strixup 0.1.0 started it. */
  public boolean earlier() {
    return !workflowId.contains("/");
  }

  public RunLine numbered(int other) {
    return new RunLine(
        other, id, workflowId, labels, startedAt, endedAt, state, failed, restored, why, settings);
  }

  public RunLine with(RunLabels other) {
    return running(number, id, workflowId, other, startedAt);
  }

  public RunLine withSettings(@Nullable Cluster given) {
    return new RunLine(
        number, id, workflowId, labels, startedAt, endedAt, state, failed, restored, why, given);
  }

  public RunLine with(TrialStatus status) {
    Status own = status.own();
    String cause =
        Stream.concat(status.causes().stream(), own.outstanding().stream())
            .findFirst()
            .map(StoredProblem::headline)
            .orElse("");
    boolean fault = own.state() == Status.State.DONE && !status.succeeded();
    return explained(own).at(own.state(), own.since(), fault, status.restored(), cause);
  }

  /** Labels a run with its changes if it changed the nodes without an edit of the cluster file. */
  private RunLine explained(Status status) {
    boolean follows = kind() == RunKind.APPLY || kind() == RunKind.MEND;
    if (!follows || !labels.changed().isEmpty() || status.changes() == 0 || status.state().open()) {
      return this;
    }
    // Step ids contain a dot. The other events describe the run's own progress.
    List<String> did =
        status.journal().stream()
            .filter(event -> event.step().contains("."))
            .map(Status.Event::text)
            .distinct()
            .toList();
    String first =
        did.stream().limit(2).collect(joining(", ", "", did.size() > 2 ? " and more" : ""));
    return with(new RunLabels(kind(), labels.model(), labels.image(), first))
        .withSettings(settings);
  }

  public RunLine at(Status.State now, long since, boolean fault, boolean back, String cause) {
    long end = now.open() ? 0 : since;
    return new RunLine(
        number, id, workflowId, labels, startedAt, end, now, fault, back, cause, settings);
  }

  RunLine supersededAt(long time) {
    return state.open()
        ? at(Status.State.SUPERSEDED, Math.max(time, startedAt), false, restored, why)
        : this;
  }

  /** Returns how the run ended, in one word. */
  public String outcome() {
    return restored && state != Status.State.RUNNING ? Trial.RESTORED : stateWord();
  }

  /** Returns how the run ended, in one word, ignoring whether it restored the last good state. */
  public String stateWord() {
    return failed ? "failed" : state.name().toLowerCase(Locale.ROOT);
  }
}
