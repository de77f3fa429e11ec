package dev.strixup.runtime.runs;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.trial.ClusterRun;
import dev.strixup.workflows.trial.TrialSpec;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowExecutionMetadata;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowStub;
import io.temporal.client.WorkflowTargetOptions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Starts, controls and reads the runs of one state folder. {@link RunStarter} decides when. */
public final class Runs {
  private static final int MOST_RUNS_IN_FIRST_RECORD = 200;

  private final WorkflowClient client;
  private final Home home;
  private final Signatures signatures;
  private final RunReader reader;

  public Runs(WorkflowClient client, Home home) {
    this.client = client;
    this.home = home;
    signatures = new Signatures(home.key());
    reader = new RunReader(client, signatures);
  }

  public static WorkflowStub stub(WorkflowClient client, WorkflowExecution run) {
    return client.newUntypedWorkflowStub(
        WorkflowTargetOptions.newBuilder().setWorkflowExecution(run).build());
  }

  /** The record's last run may be open here under the cluster's former name. */
  public Situation situation(RecordView view) {
    String cluster = view.known().file().name();
    String listed = listed(cluster);
    Optional<Run> latest = latest(cluster);
    Optional<Run> recorded =
        view.record()
            .lastRun()
            .filter(line -> line.state().open() && latest.filter(Run::open).isEmpty())
            .flatMap(
                line ->
                    reader.find(line).filter(run -> RunReader.firstRunId(run).equals(line.id())))
            .filter(run -> RunReader.open(run) && reader.isOurs(run))
            .map(run -> reader.read(cluster, run));
    return new Situation(view, recorded.or(() -> latest), benches(cluster).underWay(), listed);
  }

  /** Returns the run that this state folder started last, without contacting any node. */
  public Optional<Run> latest(String cluster) {
    Optional<RunLine> listed = RunList.ofRuns(home, cluster).last();
    return describeLatest(cluster)
        .map(run -> reader.read(cluster, requireOurs(run)))
        .or(() -> listed.map(line -> Run.recorded(cluster, line, null, false)));
  }

  private Optional<WorkflowExecutionDescription> describeLatest(String cluster) {
    return RunList.ofRuns(home, cluster)
        .last()
        .map(reader::find)
        .orElseGet(() -> earlier().latest(cluster));
  }

  public Run find(String cluster, String workflowId, String id) {
    return reader.read(cluster, reader.find(workflowId, id).orElseThrow());
  }

  /**
   * Starts the run, or submits its plan to the open run. The caller must keep other processes from
   * doing so at the same time.
   *
   * @return nothing if a run has begun or ended since the situation was seen
   */
  Optional<RunLine> launch(NextRun next, Situation seen) {
    String cluster = seen.cluster();
    if (!listed(cluster).equals(seen.listed())) {
      return Optional.empty();
    }
    Optional<Run> open = seen.own().filter(Run::open);
    // The first launch after an upgrade from strixup 0.1.0 adds that release's runs to the list.
    List<RunLine> known =
        seen.listed().isEmpty()
            ? history().runs(seen)
            : seen.own().map(Run::line).stream().toList();
    RunLine line =
        open.map(run -> run.line().with(next.labels())).orElseGet(() -> start(next, seen, known));
    RunList.ofRuns(home, cluster)
        .add(
            Stream.concat(known.stream().map(it -> it.withSettings(null)), Stream.of(line))
                .toList());
    TrialSpec spec = next.spec(next.base(seen.view().record(), line, () -> ended(seen)), line);
    try {
      WorkflowStub run = stub(line);
      if (open.isPresent() && !next.labels().changed().isEmpty()) {
        run.signal("label", next.labels().byName());
      }
      run.signal("submit", spec.sealed(signatures.spec(line.workflowId(), line.id(), spec)));
    } catch (WorkflowNotFoundException endedMeanwhile) {
      return Optional.empty();
    }
    open.ifPresent(this::resumeChild);
    return Optional.of(line);
  }

  private RunLine start(NextRun next, Situation seen, List<RunLine> known) {
    int last =
        Stream.of(
                known.stream(),
                RunList.ofRuns(home, seen.cluster()).last().stream(),
                seen.view().record().runs().stream())
            .flatMap(lines -> lines)
            .mapToInt(RunLine::number)
            .max()
            .orElse(0);
    return new Launcher(client, signatures.taskQueue(), next.manifest().cluster(), next.labels())
        .start(ClusterRun.TYPE, "%d-" + next.labels().kind().word(), last + 1);
  }

  private List<RunLine> ended(Situation seen) {
    List<RunLine> lines =
        history().runs(seen).stream().filter(line -> !line.state().open()).toList();
    return lines.subList(Math.max(0, lines.size() - MOST_RUNS_IN_FIRST_RECORD), lines.size());
  }

  private String listed(String cluster) {
    return RunList.ofRuns(home, cluster).last().map(RunLine::id).orElse("");
  }

  public boolean resume(Run run) {
    resumeChild(run);
    return unlessEnded(() -> stub(run.line()).signal("resume"));
  }

  /** A bring-up that is running may have met a fault that has been fixed since. */
  private void resumeChild(Run run) {
    if (!run.progress().child().isEmpty()) {
      unlessEnded(() -> client.newUntypedWorkflowStub(run.progress().childId()).signal("resume"));
    }
  }

  /**
   * Cancels the run, which first restores the last good state if necessary. Returns whether the run
   * was open.
   */
  public boolean cancel(RunLine run) {
    return unlessEnded(() -> stub(run).cancel());
  }

  /** Cancels, and leaves the nodes as they are. */
  public boolean leave(RunLine run) {
    return unlessEnded(() -> stub(run).signal("leave")) && cancel(run);
  }

  /** Terminates a run that was started with another key, which this worker can never finish. */
  public boolean abandonForeign(String cluster) {
    Optional<WorkflowExecutionDescription> found = describeLatest(cluster).filter(this::foreign);
    found.ifPresent(run -> stub(client, run.getExecution()).terminate("Its key was lost"));
    return found.isPresent();
  }

  /** Sends the request, and returns whether it reached an open workflow. */
  public static boolean unlessEnded(Runnable request) {
    try {
      request.run();
      return true;
    } catch (WorkflowNotFoundException ended) {
      return false;
    }
  }

  /** A run of strixup 0.1.0 may have continued as new, so only its workflow id finds it. */
  private WorkflowStub stub(RunLine run) {
    return run.earlier()
        ? client.newUntypedWorkflowStub(run.workflowId())
        : stub(client, RunReader.execution(run.workflowId(), run.id()));
  }

  /** Returns a future that completes when the workflow ends in any way, or after a few seconds. */
  public CompletableFuture<?> ending(String workflowId) {
    return client
        .newUntypedWorkflowStub(workflowId)
        .getResultAsync(10, TimeUnit.SECONDS, Object.class);
  }

  /** Whether the run is open. This works without a worker. */
  public boolean isOpen(RunLine run) {
    return reader.find(run).filter(RunReader::open).isPresent();
  }

  /** Whether an open run or benchmark may still need the secrets handed over for the cluster. */
  public boolean busy(String cluster) {
    return describeLatest(cluster).filter(run -> RunReader.open(run) && !foreign(run)).isPresent()
        || benches(cluster).underWay();
  }

  public WatchSchedule watch(String cluster) {
    return new WatchSchedule(client, home, cluster);
  }

  public Benches benches(String cluster) {
    return new Benches(reader, RunList.ofBenchmarks(home, cluster), cluster);
  }

  public History history() {
    return new History(home, reader, earlier());
  }

  public EarlierRuns earlier() {
    return new EarlierRuns(reader);
  }

  private boolean foreign(WorkflowExecutionMetadata run) {
    return RunReader.open(run) && !reader.isOurs(run);
  }

  private WorkflowExecutionDescription requireOurs(WorkflowExecutionDescription run) {
    if (foreign(run)) {
      throw new CannotContinue(
          "A run called " + run.getExecution().getWorkflowId() + " was started with another key",
          "Its task queue is " + run.getTaskQueue() + ", and ours is " + signatures.taskQueue(),
          "Restore that key to the state folder, or name it in STRIXUP_KEY_FILE. If it is lost,"
              + " strixup cancel ends the run; on a shared Temporal service, terminate it in the UI.");
    }
    return run;
  }
}
