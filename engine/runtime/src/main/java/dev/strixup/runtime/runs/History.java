package dev.strixup.runtime.runs;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.StoredTable;
import dev.strixup.workflows.trial.TrialSpec;
import io.temporal.api.history.v1.HistoryEvent;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Past runs, as listed in the record and the state folder, with details from the engine. */
public final class History {
  /**
   * One call.
   *
   * @param what the change, or another verb
   * @param result the step's condition afterwards
   * @param bundle the name, version and checksum of the bundle that answered
   * @param nodeMillis how much of the call's time was spent on the nodes
   */
  public record Span(
      long startedAt,
      long millis,
      long nodeMillis,
      String node,
      String step,
      Call.Verb verb,
      String what,
      String result,
      String bundle,
      int attempts) {}

  /** A run's calls, with the totals and tables that they add up to. */
  public record Timeline(
      List<Span> spans,
      int changes,
      int reboots,
      List<StoredTable> tables,
      long criticalPathMillis) {
    public static final Timeline NONE = new Timeline(List.of(), 0, 0, List.of(), 0);
  }

  private final Home home;
  private final RunReader reader;
  private final EarlierRuns earlier;

  History(Home home, RunReader reader, EarlierRuns earlier) {
    this.home = home;
    this.reader = reader;
    this.earlier = earlier;
  }

  /** Returns the runs, oldest first. */
  public List<RunLine> runs(Situation now) {
    return runs(
        now.listed().isEmpty() && now.own().isPresent()
            ? earlier.lines(now.cluster())
            : RunList.ofRuns(home, now.cluster()).all(),
        now);
  }

  /**
   * Merges the given lines with those of the record. If the record says that a run has ended, its
   * line wins. Every computer then shows the same, whatever a superseded run tried afterwards.
   */
  public static List<RunLine> runs(List<RunLine> own, Situation now) {
    List<RunLine> recorded = now.view().record().runs();
    Stream<RunLine> current =
        Stream.concat(now.own().stream(), now.latest().stream())
            .map(Run::line)
            .filter(line -> !isReset(line, own));
    Stream<RunLine> ended = recorded.stream().filter(line -> !line.state().open());
    return RunLine.merged(
        Stream.of(own.stream(), recorded.stream(), current, ended).flatMap(lines -> lines));
  }

  /** A reset of a run of strixup 0.1.0 has that run's id, and must not replace its line. */
  private static boolean isReset(RunLine run, List<RunLine> listed) {
    return run.earlier()
        && listed.stream()
            .filter(line -> line.id().equals(run.id()) && !line.state().open())
            .anyMatch(original -> original.endedAt() < run.startedAt());
  }

  /** Returns the run's last target state, if this engine has its history. */
  public Optional<Cluster> settings(RunLine run) {
    return reader.manifest(run, TrialSpec.Stage.NEXT).map(Manifest::cluster);
  }

  /** Returns the run's timeline, which is empty unless this engine has the run's history. */
  public Timeline timeline(RunLine run) {
    TimelineBuilder builder = new TimelineBuilder(reader.client().getOptions().getDataConverter());
    read(run.workflowId(), run.id(), builder);
    return builder.timeline();
  }

  private void read(String workflowId, String runId, TimelineBuilder builder) {
    for (List<HistoryEvent> events : reader.executions(workflowId, runId).toList()) {
      builder.read(events);
      events.stream()
          .filter(HistoryEvent::hasChildWorkflowExecutionStartedEventAttributes)
          .map(
              event ->
                  event.getChildWorkflowExecutionStartedEventAttributes().getWorkflowExecution())
          .forEach(child -> read(child.getWorkflowId(), child.getRunId(), builder));
    }
  }
}
