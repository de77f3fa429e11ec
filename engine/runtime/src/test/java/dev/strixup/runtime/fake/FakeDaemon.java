package dev.strixup.runtime.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Step;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.runtime.worker.CallActivity;
import dev.strixup.runtime.worker.WorkerProcess;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Labels;
import dev.strixup.workflows.Status;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowClient;
import io.temporal.testing.TestEnvironmentOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The real workflow, worker and Felix on Temporal's test server, with a {@link FakeCluster}.
 *
 * <p>That server hangs if a pass is called off in the moment that one of its calls ends. So a test
 * that restarts a node, edits the plan or cancels keeps the other calls waiting, or has none.
 */
public final class FakeDaemon implements AfterEachCallback {
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(90);

  private final FakeCluster nodes;
  private final TestWorkflowEnvironment temporal =
      TestWorkflowEnvironment.newInstance(
          TestEnvironmentOptions.newBuilder().setUseTimeskipping(false).build());
  private final Bundles bundles;
  private final CallActivity calls;
  private final Runs runs;

  public FakeDaemon(int nodeCount) {
    nodes = new FakeCluster(nodeCount);
    Signatures signatures = new Signatures(nodes.home().key());
    bundles = new Bundles(nodes.home());
    calls = new CallActivity(nodes.home(), bundles, client());
    runs = new Runs(client(), signatures);
    WorkerProcess.register(temporal.getWorkerFactory(), nodes.home(), calls);
    Labels.ALL.stream()
        .map(label -> Labels.attribute(label).getName())
        .forEach(
            name ->
                temporal.registerSearchAttribute(
                    name, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD));
    temporal.start();
  }

  public FakeMachine machine(int index) {
    return nodes.machine(index);
  }

  public FakeCluster nodes() {
    return nodes;
  }

  public Bundles bundles() {
    return bundles;
  }

  public Runs runs() {
    return runs;
  }

  public WorkflowClient client() {
    return temporal.getWorkflowClient();
  }

  /** Plans these steps, and puts a new JAR of each of their modules into the bundles folder. */
  public FakeDaemon install(Step<?>... steps) {
    nodes
        .plan(steps)
        .modules()
        .forEach(
            (name, module) ->
                PrivateFiles.write(
                    nodes.home().bundles().resolve(name + ".jar"),
                    StepBundle.jar(name, module.steps())));
    return this;
  }

  /** The same for one step, with a subject in its bundle. */
  public void install(Subject<?> subject, Step<?> step) {
    nodes.plan(step);
    String module = step.spec().module();
    PrivateFiles.write(
        nodes.home().bundles().resolve(module + ".jar"),
        StepBundle.jar(module, List.of(step, subject)));
  }

  /** The same for a whole module, which is not planned yet. */
  public void install(String module, ModuleContents contents) {
    List<Object> services = new ArrayList<>(contents.steps());
    contents.subject().ifPresent(services::add);
    PrivateFiles.write(
        nodes.home().bundles().resolve(module + ".jar"), StepBundle.jar(module, services));
  }

  /** As {@code apply --detach}. */
  public void start() {
    assertThat(start(nodes.next().apply(nodes.modules()))).isPresent();
  }

  /** Gives the run's id, unless another is in the way. */
  public Optional<String> start(Applied next) {
    ProvenStates proven = proven();
    return runs.apply(
        next.manifest(),
        RunLabels.bare(RunKind.of(next.manifest())),
        () -> proven.record(next, nodes.home()));
  }

  public ProvenStates proven() {
    return ProvenStates.read(
        nodes.home(), FakeCluster.NAME, Applied.read(nodes.home(), FakeCluster.NAME));
  }

  public CallActivity calls() {
    return calls;
  }

  public Status apply() {
    start();
    return settled();
  }

  public Status resume() {
    runs.resume(FakeCluster.NAME);
    return settled();
  }

  /** Waits until the run has parked or ended. */
  public Status settled() {
    Run run = until(seen -> seen.status().state() != Status.State.RUNNING);
    Applied.read(nodes.home(), FakeCluster.NAME).ifPresent(it -> it.seeing(run, nodes.home()));
    return run.status();
  }

  /** Waits until a call says that it waits for this. */
  public Awaited awaiting(String words) {
    Predicate<Awaited> meant = wait -> wait.what().contains(words);
    return until(run -> run.awaited().stream().anyMatch(meant)).awaited().stream()
        .filter(meant)
        .findFirst()
        .orElseThrow();
  }

  public Run until(Predicate<Run> condition) {
    Instant deadline = Instant.now().plus(GIVE_UP_AFTER);
    while (true) {
      Run run = latest();
      if (condition.test(run)) {
        return run;
      }
      assertThat(run.open() && Instant.now().isBefore(deadline)).as("in vain, at %s", run).isTrue();
      Parallel.sleep(Duration.ofMillis(20));
    }
  }

  /** The latest run's calls, as {@code history} shows them. */
  public History.Timeline timeline() {
    Run run = latest();
    return runs.history()
        .timeline(
            FakeCluster.NAME,
            new History.Past(
                run.id(),
                RunLabels.bare(run.kind()),
                false,
                run.status().state(),
                false,
                false,
                "",
                0,
                0,
                List.of(run.runId())));
  }

  /** The latest run's events, as the server has them. */
  public List<HistoryEvent> events() {
    return client().fetchHistory(FakeCluster.NAME).getEvents();
  }

  /**
   * Each call's attempts. The timeline's are wrong here: this server misnumbers what it buffers.
   */
  public List<Integer> attempts() {
    return events().stream()
        .filter(HistoryEvent::hasActivityTaskStartedEventAttributes)
        .map(event -> event.getActivityTaskStartedEventAttributes().getAttempt())
        .toList();
  }

  public Run latest() {
    return runs.latest(FakeCluster.NAME).orElseThrow();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    temporal.close();
    calls.close();
    bundles.close();
    nodes.afterEach(context);
  }
}
