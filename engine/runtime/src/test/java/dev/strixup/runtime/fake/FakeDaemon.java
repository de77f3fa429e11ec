package dev.strixup.runtime.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Step;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.runs.Conflicts;
import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.state.States;
import dev.strixup.runtime.worker.CallActivity;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Status;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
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
  private final FakeTemporal temporal;
  private final Bundles bundles;

  private final Runs runs;

  public FakeDaemon(int nodeCount) {
    nodes = new FakeCluster(nodeCount);

    bundles = new Bundles(nodes.home());
    temporal = new FakeTemporal(nodes.home(), bundles);
    runs = temporal.runs();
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
    return temporal.client();
  }

  /** Plans these steps, and puts a new JAR of each of their modules into the bundles folder. */
  public FakeDaemon install(Step<?>... steps) {
    nodes.plan(steps).modules().forEach(this::install);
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
    StepBundle.install(nodes.home(), module, contents);
  }

  /** As {@code apply --detach}. */
  public void start() {
    start(applying());
  }

  public RunLine start(Request request) {
    return start(request, () -> {});
  }

  /** {@code meanwhile} happens after the run was planned, and before it starts. */
  public RunLine start(Request request, Runnable meanwhile) {
    return withStarter(
        starter -> {
          Situation now = starter.awaitTurn(request.kind());
          return starter.start(request, now, starter.plan(request, now), meanwhile);
        });
  }

  /** Starts to apply the file, just after another computer's run has taken this node's lease. */
  public void startBehindAnotherRun(FakeMachine machine) {
    start(applying(), machine::leaseToAnotherRun);
    awaiting("another computer");
  }

  private Request applying() {
    return new Request.Apply(nodes.cluster(), true);
  }

  public Status perform(Request request) {
    start(request);
    return settled();
  }

  public void cancel() {
    runs.cancel(latest().line());
  }

  public Situation situation() {
    return withStarter(RunStarter::look);
  }

  public States states() {
    return situation().states();
  }

  public NextRun plan(Request request) {
    return withStarter(starter -> starter.plan(request, starter.look()));
  }

  /** What becomes of a request of this kind now. */
  public Conflicts.Action action(RunKind wanted) {
    return situation().action(wanted);
  }

  private <T> T withStarter(Function<RunStarter, T> work) {
    ClusterAccess access = nodes.access();
    return bundles.withAll(
        modules ->
            work.apply(
                new RunStarter(
                    nodes.home(),
                    access,
                    modules,
                    new RunStarter.Client() {
                      @Override
                      public <A> A ask(Function<Runs, A> question) {
                        return question.apply(runs);
                      }

                      @Override
                      public Situation look() {
                        return runs.situation(
                            new RecordView(nodes.home(), access, modules, () -> States.NONE));
                      }

                      @Override
                      public void say(String line) {}

                      @Override
                      public void sleep(Duration time) {
                        Parallel.sleep(time);
                      }
                    })));
  }

  public CallActivity calls() {
    return temporal.calls();
  }

  public Status apply() {
    start();
    return settled();
  }

  public Status resume() {
    runs.resume(latest());
    return settled();
  }

  /** Waits until the run has parked or ended. */
  public Status settled() {
    return until(
            run ->
                run.status().state() == Status.State.PARKED
                    || (!run.open() && !runs.isOpen(run.line())))
        .status();
  }

  public void ended() {
    until(run -> !run.open() && !runs.isOpen(run.line()));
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
      assertThat(
              (run.open() || runs.isOpen(run.line()) || condition.test(run))
                  && Instant.now().isBefore(deadline))
          .as("in vain, at %s", run)
          .isTrue();
      Parallel.sleep(Duration.ofMillis(20));
    }
  }

  /** The latest run's calls, as {@code history} shows them. */
  public History.Timeline timeline() {
    return runs.history().timeline(latest().line());
  }

  /** The latest run's own events, as the server has them. */
  public List<HistoryEvent> ownEvents() {
    return client().fetchHistory(latest().line().workflowId()).getEvents();
  }

  /** The events of its bring-ups. */
  public List<HistoryEvent> events() {
    return ownEvents().stream()
        .filter(HistoryEvent::hasChildWorkflowExecutionStartedEventAttributes)
        .map(
            event -> event.getChildWorkflowExecutionStartedEventAttributes().getWorkflowExecution())
        .flatMap(child -> client().streamHistory(child.getWorkflowId()))
        .toList();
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

    bundles.close();
    nodes.afterEach(context);
  }
}
