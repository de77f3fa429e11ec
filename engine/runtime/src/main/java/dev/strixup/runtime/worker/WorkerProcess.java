package dev.strixup.runtime.worker;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.Gate;
import dev.strixup.runtime.daemon.TemporalService;
import dev.strixup.runtime.daemon.WorkerLock;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.runs.WatchSchedule;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.BringUpWorkflow;
import dev.strixup.workflows.bench.BenchWorkflow;
import dev.strixup.workflows.trial.EarlierTrialWorkflow;
import dev.strixup.workflows.trial.RunWorkflow;
import dev.strixup.workflows.watch.WatchWorkflow;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The long-lived process that runs the workflow and its calls. A state folder has at most one. */
public final class WorkerProcess {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);

  /** A call that waits holds its thread: 64 nodes, with up to eight steps each. */
  private static final int MOST_CALLS = 512;

  private static final Duration TIDY_EVERY = Duration.ofSeconds(2);

  private WorkerProcess() {}

  /**
   * Runs until the process is ended. {@code host} is called just before the worker reports that it
   * is ready.
   */
  public static void run(Home home, Consumer<String> say, Consumer<RunningWorker> host) {
    WorkerLock lock = WorkerLock.acquire(home);
    CompletableFuture<Bundles> loading =
        Parallel.start(
            () -> {
              Bundles bundles = new Bundles(home);
              bundles.list();
              return bundles;
            });
    TemporalService service = TemporalService.of(home);
    WorkflowClient client = service.connect(identity(home));
    service.awaitReady(client, () -> true);
    if (service.socket().isPresent()) {
      Gate.open(home);
    }
    Signatures signatures = new Signatures(home.key());
    WorkerFactory factory = WorkerFactory.newInstance(client);
    Bundles bundles = Parallel.join(loading);
    CallActivity calls = new CallActivity(home, bundles, client);
    register(factory, home, calls);
    Runs runs = new Runs(client, home);
    // The lock proves that the previous worker is dead, so there is no need to wait for its
    // activities to time out.
    new Reclaim(client, signatures, identity(home)).run();
    factory.start();
    host.accept(new RunningWorker(bundles, runs, calls, lock));
    String serving = WorkerLock.serving(home, service);
    lock.announce(serving);
    String ready = "Working on the queue " + signatures.taskQueue() + " at " + service;
    LOG.info("{}", ready);
    say.accept(ready);
    while (!factory.isTerminated()) {
      factory.awaitTermination(TIDY_EVERY.toMillis(), TimeUnit.MILLISECONDS);
      try {
        lock.announce(serving);
        calls.logins().forgetSecretsOfEnded(runs::busy);
      } catch (RuntimeException leftForNextTime) {
        LOG.debug("Cannot tidy up", leftForNextTime);
      }
    }
  }

  public static void register(WorkerFactory factory, Home home, CallActivity calls) {
    Worker watcher =
        factory.newWorker(
            WatchSchedule.taskQueue(home),
            WorkerOptions.newBuilder(options())
                .setMaxConcurrentWorkflowTaskPollers(2)
                .setMaxConcurrentActivityTaskPollers(1)
                .build());
    watcher.registerWorkflowImplementationTypes(WatchWorkflow.class);
    watcher.registerActivitiesImplementations(calls.watchCalls());
    Worker worker = factory.newWorker(new Signatures(home.key()).taskQueue(), options());
    worker.registerWorkflowImplementationTypes(
        BringUpWorkflow.class, BenchWorkflow.class, RunWorkflow.class, EarlierTrialWorkflow.class);
    worker.registerActivitiesImplementations(calls.activities());
  }

  public static WorkerOptions options() {
    return WorkerOptions.newBuilder()
        .setMaxConcurrentActivityExecutionSize(MOST_CALLS)
        .setMaxHeartbeatThrottleInterval(Duration.ofSeconds(1))
        .setStickyQueueScheduleToStartTimeout(Duration.ofSeconds(1))
        // The default of one second is tripped by class loading on a busy machine.
        .setDefaultDeadlockDetectionTimeout(30_000)
        .build();
  }

  private static String identity(Home home) {
    return "strixup-worker-" + home.id();
  }
}
