package dev.strixup.runtime.worker;

import dev.strixup.runtime.trust.Secrets;
import dev.strixup.workflows.Awaited;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;

/**
 * An activity's heartbeat. It tells Temporal that the activity is alive, and tells the user what
 * the activity is waiting for.
 */
final class Heartbeat implements AutoCloseable {
  private final ActivityExecutionContext context;
  private final String node;
  private final String type;
  private UnaryOperator<String> redact = UnaryOperator.identity();
  private final Future<?> beats;
  private final CompletableFuture<RuntimeException> ended = new CompletableFuture<>();
  private volatile Awaited awaited;

  Heartbeat(ActivityExecutionContext context, String node, ScheduledExecutorService timer) {
    this.context = context;
    this.node = node;
    type = context.getInfo().getActivityType();
    // Continue the previous attempt's wait, so that "since" survives a restart of the worker.
    awaited = context.getHeartbeatDetails(Awaited.class).orElse(nothing());
    beats = timer.scheduleWithFixedDelay(this::beat, 500, 500, TimeUnit.MILLISECONDS);
  }

  void blank(Secrets secrets) {
    redact = secrets::redact;
  }

  /** Reports that the call is waiting for work on the node. */
  void progress(String what, double fraction) {
    progress(what, fraction, 0);
  }

  void progress(String what, double fraction, long totalBytes) {
    update(what, fraction, totalBytes, false);
  }

  /** Reports that the call is waiting for the node to become reachable. */
  void away(String why) {
    update(why, -1, 0, true);
  }

  /** How long the present wait has lasted. */
  Duration waited() {
    return Duration.ofMillis(System.currentTimeMillis() - awaited.since());
  }

  /** Whether the workflow has cancelled this attempt, or replaced it with another. */
  boolean calledOff() {
    return ended.isDone();
  }

  /** Reports the given wait as this call's, or clears the wait. */
  void show(Optional<Awaited> other) {
    awaited = other.orElse(nothing());
  }

  /**
   * Sleeps between two attempts, for longer as the wait goes on. Polling slows a busy node, so the
   * pause is eight times as long as the last poll took, up to a limit.
   */
  void pause(Duration lastTry) {
    long waited = waited().toMillis();
    long millis =
        awaited.away() ? 250 + waited / 200 : Math.max(100 + waited / 50, 8 * lastTry.toMillis());
    sleep(Duration.ofMillis(Math.min(millis, awaited.away() ? 1_000 : 2_000)));
  }

  /** Sleeps, and throws if the attempt is cancelled. */
  void sleep(Duration time) {
    try {
      throw ended.get(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException slept) {
      // The attempt was not cancelled.
    } catch (InterruptedException | ExecutionException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private void update(String what, double fraction, long totalBytes, boolean away) {
    Awaited last = awaited;
    boolean goesOn = last.since() != 0 && last.away() == away;
    long since = goesOn ? last.since() : System.currentTimeMillis();
    awaited = new Awaited(node, type, redact.apply(what), fraction, totalBytes, since, away);
  }

  private Awaited nothing() {
    return new Awaited(node, type, "", -1, 0, 0, false);
  }

  private void beat() {
    try {
      context.heartbeat(awaited);
    } catch (ActivityCompletionException e) {
      ended.complete(e);
    }
  }

  @Override
  public void close() {
    beats.cancel(false);
  }
}
