package dev.strixup.runtime.runs;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.trial.Trial;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts, steers and reads the runs of one owner. */
public final class Runs {
  private static final Logger LOG = LoggerFactory.getLogger(Runs.class);

  private final WorkflowClient client;
  private final Signatures signatures;
  private final RunReader reader;

  public Runs(WorkflowClient client, Signatures signatures) {
    this.client = client;
    this.signatures = signatures;
    reader = new RunReader(client, signatures);
  }

  public static WorkflowStub stub(WorkflowClient client, WorkflowExecution run) {
    return client.newUntypedWorkflowStub(
        WorkflowTargetOptions.newBuilder().setWorkflowExecution(run).build());
  }

  /** The id that the run had before it ever continued as new. */
  public static String firstRunId(WorkflowStub run) {
    return RunReader.firstRunId(run.describe());
  }

  /**
   * Starts a run, or hands the plan to the one that is under way.
   *
   * @param record called once the run is known, and before it can change anything
   * @return the run's id, or nothing if a trial or a run of another kind is in the way
   */
  public Optional<String> apply(Cluster cluster, RunLabels labels, Runnable record) {
    String name = cluster.name();
    if (reader.describe(Trial.id(name)).filter(RunReader::open).isPresent()) {
      return Optional.empty();
    }
    return submit(
        new Launcher(client, signatures, cluster, labels),
        BringUp.TYPE,
        name,
        new RunState(),
        id -> {
          record.run();
          return plan(cluster, id, signatures);
        });
  }

  public static Plan plan(Cluster cluster, String firstRunId, Signatures signatures) {
    String digest = cluster.digest();
    String seal = signatures.plan(cluster.name(), firstRunId, digest);
    return new Plan(cluster.nodeNames(), cluster.steps(), Json.write(cluster), digest, seal);
  }

  /** The same for a trial. */
  public Optional<String> trial(NextTrial next, Home home) {
    String name = next.cluster().name();
    return submit(
        new Launcher(client, signatures, next.cluster(), next.labels()),
        Trial.TYPE,
        Trial.id(name),
        name,
        id -> {
          next.record(id, home);
          return next.order().sealed(signatures.order(Trial.id(name), id, next.order()));
        });
  }

  /** What is handed over is sealed for the run, whose id is known only once it has started. */
  private Optional<String> submit(
      Launcher launcher, String type, String id, Object input, Function<String, ?> sealed) {
    while (true) {
      boolean started = launcher.start(type, id, input);
      WorkflowStub run = client.newUntypedWorkflowStub(id);
      WorkflowExecutionDescription found = requireOwn(run.describe());
      if (RunKind.of(found) != launcher.labels().kind() || found.getParentExecution() != null) {
        return Optional.empty();
      }
      String firstRunId = RunReader.firstRunId(found);
      try {
        if (!started && !launcher.labels().changed().isEmpty()) {
          run.signal("label", launcher.labels().byName());
        }
        run.signal("submit", sealed.apply(firstRunId));
        if (firstRunId(run).equals(firstRunId)) {
          return Optional.of(firstRunId);
        }
      } catch (WorkflowNotFoundException endedMeanwhile) {
        LOG.debug("The run {} ended as it was joined", id);
      }
    }
  }

  /** A trial's child that is at work may have met a fault since mended, so it hears this too. */
  public void resume(String cluster) {
    unlessEnded(cluster, run -> run.signal("resume"));
    unlessEnded(Trial.id(cluster), run -> run.signal("resume"));
  }

  /** A trial goes back first. */
  public void cancel(String cluster) {
    unlessEnded(currentId(cluster), WorkflowStub::cancel);
  }

  /** Cancels, and leaves the nodes as they are. */
  public void leave(String cluster) {
    unlessEnded(Trial.id(cluster), run -> run.signal("leave"));
    cancel(cluster);
  }

  /** Ends a run that was started with another key, and that no worker of ours will ever end. */
  public boolean abandonForeign(String cluster) {
    List<WorkflowExecutionDescription> found =
        Stream.of(cluster, Trial.id(cluster))
            .flatMap(id -> reader.describe(id).stream())
            .filter(this::foreign)
            .toList();
    found.forEach(run -> stub(client, run.getExecution()).terminate("Its key was lost"));
    return !found.isEmpty();
  }

  private String currentId(String cluster) {
    return reader.latest(cluster).map(run -> run.getExecution().getWorkflowId()).orElse(cluster);
  }

  private void unlessEnded(String id, Consumer<WorkflowStub> order) {
    try {
      order.accept(client.newUntypedWorkflowStub(id));
    } catch (WorkflowNotFoundException ended) {
      LOG.debug("No run {} is under way", id);
    }
  }

  /** Ends as soon as the run does, however that ends, or else after a few seconds. */
  public CompletableFuture<?> ending(String cluster) {
    return client
        .newUntypedWorkflowStub(currentId(cluster))
        .getResultAsync(10, TimeUnit.SECONDS, Object.class);
  }

  /** Whether a run of ours is under way. Needs no worker. */
  public boolean underWay(String cluster) {
    return reader.latest(cluster).filter(run -> RunReader.open(run) && !foreign(run)).isPresent();
  }

  public Optional<Run> latest(String cluster) {
    return reader.latest(cluster).map(this::requireOwn).map(reader::read);
  }

  /** That very run, even if another has begun since. */
  public Run find(String cluster, String id) {
    return reader.read(
        reader.find(cluster, id).or(() -> reader.find(Trial.id(cluster), id)).orElseThrow());
  }

  /** What the run was given, for a cluster of which the state folder has no record. */
  public Optional<Applied> applied(Run run) {
    boolean trial = run.trial().isPresent();
    Optional<Cluster> given =
        trial
            ? reader.ordered(
                run.cluster(), run.id(), run.restored() ? TrialSpec::back : TrialSpec::next)
            : reader.manifest(run.cluster(), run.id(), List.of(run.id(), run.runId()));
    boolean done = trial && (run.succeeded() || run.restored());
    return given
        .filter(manifest -> run.kind() != RunKind.PRUNE)
        .map(manifest -> manifest.at(Versions.NONE, false))
        .map(manifest -> new Applied(manifest, List.of(manifest), run.status().startedAt(), done));
  }

  public WatchSchedule watch(Home home, String cluster) {
    return new WatchSchedule(client, home, cluster);
  }

  public Benches benches(String cluster) {
    return new Benches(client, signatures, cluster);
  }

  /** Whether anything is under way that may need what was handed over for the cluster. */
  public boolean busy(String cluster) {
    return underWay(cluster) || benches(cluster).underWay();
  }

  public History history() {
    return new History(client, reader, signatures.taskQueue());
  }

  private boolean foreign(WorkflowExecutionMetadata run) {
    return RunReader.open(run) && !signatures.taskQueue().equals(run.getTaskQueue());
  }

  private WorkflowExecutionDescription requireOwn(WorkflowExecutionDescription run) {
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
