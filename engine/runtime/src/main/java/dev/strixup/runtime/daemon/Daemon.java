package dev.strixup.runtime.daemon;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.FullDisk;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.trust.SecretHandover;
import io.grpc.StatusRuntimeException;
import io.temporal.client.WorkflowClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Lets a command start, stop and inspect the Temporal server and the worker of one state folder.
 */
public final class Daemon {
  private static final int MOST_TRIES = 3;
  private static final Duration WORKER_START = Duration.ofMinutes(2);

  private static final Duration NEW_CARD = Duration.ofSeconds(3);

  private final Home home;
  private final Consumer<String> say;
  private final LocalServer server;
  private final boolean local;

  /** {@code say} receives a progress line for each slow operation. */
  public Daemon(Home home, Consumer<String> say) {
    this.home = home;
    this.say = say;
    server = new LocalServer(home);
    local = home.variable("TEMPORAL_ADDRESS").isEmpty();
  }

  /** Empty for a local engine that has never been started, and so has no runs. */
  public Optional<TemporalService> service() {
    return local && !server.everStarted()
        ? Optional.empty()
        : Optional.of(TemporalService.of(home));
  }

  /** Whether the server is this state folder's own. */
  public boolean local() {
    return local;
  }

  public Optional<Long> serverPid() {
    return server.process().filter(process -> local).map(ProcessHandle::pid);
  }

  /** Whether the server is isolated from other users. Empty unless a local server is running. */
  public Optional<Boolean> ownerOnly() {
    return server.process().filter(process -> local).map(Isolation::holds);
  }

  public Optional<Long> workerPid() {
    return WorkerLock.card(home).filter(card -> WorkerLock.held(home)).map(WorkerLock.Card::pid);
  }

  public boolean running() {
    return serverRunning() && workerPid().isPresent();
  }

  /** Whether the server is running. An external service is assumed to be running. */
  public boolean serverRunning() {
    return !local || serverPid().isPresent();
  }

  /** Whether the user stopped the engine. False if it was killed. */
  public boolean stopped() {
    return locked(
        () -> WorkerLock.card(home).isEmpty() && !WorkerLock.held(home) && serverPid().isEmpty());
  }

  /**
   * Fails if the disk is full. The server would reject every write, and retrying would not help.
   */
  public void requireRoom() {
    FullDisk.at(home)
        .filter(problem -> local)
        .ifPresent(
            problem -> {
              throw new CannotContinue(List.of(problem));
            });
  }

  /**
   * Starts the server and the worker if needed, and connects. Retries if either dies during
   * startup.
   */
  public Runs start() {
    requireRoom();
    // Report a damaged key before anything starts.
    home.key();
    return locked(
        () -> {
          for (int tries = 1; ; tries++) {
            boolean newServer = local && server.start(say);
            try {
              return new Runs(connect(newServer), home);
            } catch (CannotContinue | StatusRuntimeException died) {
              if (tries == MOST_TRIES || !local) {
                throw died;
              }
            }
          }
        });
  }

  private WorkflowClient connect(boolean newServer) {
    Optional<Long> starting = startWorker(newServer);
    TemporalService service = TemporalService.of(home);
    WorkflowClient client = service.connect("strixup-cli");
    if (local) {
      server.awaitSocket();
      server.awaitReady(client);
    } else {
      service.awaitReady(client, () -> true);
    }
    starting.ifPresent(this::awaitWorker);
    return client;
  }

  /** Stops the engine. Unfinished runs pause until the next start. */
  public void stop() {
    locked(
        () -> {
          stopWorker();
          server.stop();
          SecretHandover.clearAll(home);
          return true;
        });
  }

  /**
   * Starts a worker unless a suitable one is running. A worker from an earlier installation, or for
   * another service, is replaced. A worker whose server died is also replaced: it may have backed
   * off for a minute, and a new worker retries the calls whose results were lost.
   */
  private Optional<Long> startWorker(boolean newServer) {
    TemporalService service = TemporalService.of(home);
    awaitCard();
    if (!newServer
        && WorkerLock.held(home)
        && WorkerLock.card(home)
            .filter(
                card ->
                    card.service().equals(WorkerLock.serving(home, service))
                        && card.build().equals(WorkerLock.build(home)))
            .isPresent()) {
      return Optional.empty();
    }
    stopWorker();
    if (local) {
      server.reservePorts();
    }
    Map<String, String> environment = new HashMap<>(home.environment());
    environment.put("STRIXUP_HOME", home.state().toString());
    // The worker starts in another folder.
    environment.replaceAll(
        (name, value) ->
            name.matches("STRIXUP_KEY_FILE|TEMPORAL_\\w+_PATH") && !value.isEmpty()
                ? Path.of(value).toAbsolutePath().toString()
                : value);
    return Optional.of(
        DetachedProcess.start(
            List.of(home.launcher().toString(), "worker"),
            environment,
            Path.of("/"),
            home.log("worker-console")));
  }

  /**
   * Waits for a worker that holds the lock to write its card. If the command that started the
   * worker was killed, the worker may not be ready yet, and cannot become ready without the server.
   * A worker whose card was damaged rewrites it within seconds.
   */
  private void awaitCard() {
    Instant start = Instant.now();
    while (WorkerLock.card(home).isEmpty()
        && WorkerLock.held(home)
        && Instant.now().isBefore(start.plus(serverRunning() ? WORKER_START : NEW_CARD))) {
      Parallel.sleep(Duration.ofMillis(50));
    }
  }

  private void awaitWorker(long pid) {
    Instant start = Instant.now();
    while (WorkerLock.card(home).isEmpty()) {
      Duration waited = Duration.between(start, Instant.now());
      boolean gone =
          waited.toSeconds() > 0
              && DetachedProcess.find(pid, "worker").isEmpty()
              && !WorkerLock.held(home);
      if (gone || !serverRunning() || waited.compareTo(WORKER_START) > 0) {
        throw new CannotContinue(
            "The worker does not start",
            DetachedProcess.tail(home.log("worker-console"), 0),
            "See " + home.log("worker") + ".");
      }
      Parallel.sleep(Duration.ofMillis(25));
    }
  }

  private void stopWorker() {
    awaitCard();
    workerPid()
        .flatMap(ProcessHandle::of)
        .ifPresent(process -> DetachedProcess.stop(process, () -> WorkerLock.held(home)));
    WorkerLock.withdraw(home);
  }

  private <T> T locked(Supplier<T> task) {
    return PrivateFiles.locked(home.engine("start.lock"), task);
  }
}
