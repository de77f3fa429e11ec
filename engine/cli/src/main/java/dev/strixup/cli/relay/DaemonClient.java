package dev.strixup.cli.relay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.runs.Runs;
import io.grpc.StatusRuntimeException;
import io.temporal.failure.TemporalException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A command's client for the engine. It restarts the engine if that dies during a request. */
final class DaemonClient implements AutoCloseable {
  /** How long the service may fail to answer before the command gives up. Runs are not affected. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Daemon engine;
  private final Terminal terminal;
  private final boolean cutOff;
  private @Nullable CompletableFuture<Runs> runs;

  /**
   * Creates a client. {@code cutOff} is true if the command had already been using the engine from
   * inside the worker.
   */
  DaemonClient(Daemon engine, Terminal terminal, boolean cutOff) {
    this.cutOff = cutOff;
    this.engine = engine;
    this.terminal = terminal;
  }

  /** Starts the parts of the engine that are not running, without waiting for them. */
  void open() {
    if (runs == null && cutOff && !engine.running()) {
      revive();
    } else if (runs == null) {
      runs = Parallel.start(engine::start);
    }
  }

  /** Sends a request to the engine. The request may be retried. */
  <T> T ask(Function<Runs, T> request) {
    open();
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      Runs connected = Parallel.join(requireNonNull(runs));
      CompletableFuture<T> answer = Parallel.start(() -> request.apply(connected));
      try {
        if (answered(answer)) {
          return Parallel.join(answer);
        }
      } catch (TemporalException | StatusRuntimeException failure) {
        engine.requireRoom();
        if (Instant.now().isAfter(deadline)) {
          throw new CannotContinue(
              "The engine does not answer",
              String.valueOf(requireNonNullElse(failure.getCause(), failure)),
              "Nothing is lost. See strixup engine status, and try again.");
        }
        Parallel.sleep(Duration.ofMillis(200));
      }
      if (!engine.running()) {
        revive();
        deadline = Instant.now().plus(PATIENCE);
      }
    }
  }

  /**
   * Waits for the answer, or until the engine dies. A query to a dead worker would take a long time
   * to fail.
   */
  private boolean answered(CompletableFuture<?> answer) {
    boolean done;
    do {
      done = Parallel.ends(answer, Duration.ofMillis(500));
    } while (!done && engine.running());
    return done;
  }

  private void revive() {
    if (engine.stopped()) {
      throw new CannotContinue(
          "The engine was stopped, so any run is paused", "", "Run the command again to continue.");
    }
    terminal.note("The engine has died; starting it again.");
    runs = Parallel.start(engine::start);
  }

  /**
   * Waits for the engine to finish starting. Otherwise it would stay half started until the next
   * command.
   */
  @Override
  public void close() {
    if (runs != null) {
      runs.handle((started, failed) -> true).join();
    }
  }
}
