package dev.strixup.runtime.worker;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.Lease;
import dev.strixup.runtime.record.Recorder;
import dev.strixup.runtime.record.Superseded;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Renews a run's lease on its cluster while the worker is running one of the run's activities. */
final class Leases {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(15);

  private final Home home;
  private final ScheduledExecutorService timer;

  /** The bring-up that has last taken each cluster's lease here, by the cluster's name. */
  private final Map<String, AtomicReference<String>> taken = new ConcurrentHashMap<>();

  /**
   * The last renewal on each node, by login. Each future completes when the next renewal is due.
   */
  private final Map<String, CompletableFuture<?>> renewals = new ConcurrentHashMap<>();

  Leases(Home home, ScheduledExecutorService timer) {
    this.home = home;
    this.timer = timer;
  }

  /**
   * Takes the lease. Called before every change, but only a bring-up's first call does any work.
   */
  void take(ClusterAccess access, String bringUp) {
    AtomicReference<String> holder = holder(access);
    synchronized (holder) {
      if (!bringUp.equals(holder.get())) {
        Recorder.begin(home, access);
        holder.set(bringUp);
      }
    }
  }

  /**
   * Returns a check for a waiting call, which may never reach a change. The check periodically
   * reads the record in the background, and throws {@link Superseded} once another run has changed
   * it.
   */
  Runnable supersessionCheck(ClusterAccess access) {
    AtomicReference<CompletableFuture<?>> check = new AtomicReference<>(after(CHECK_EVERY));
    return () -> {
      CompletableFuture<?> last = requireNonNull(check.get());
      if (last.isDone()) {
        Throwable failure = last.handle((result, thrown) -> thrown).join();
        if (failure != null && failure.getCause() instanceof Superseded superseded) {
          throw superseded;
        }
        check.set(
            CompletableFuture.runAsync(
                    () -> Recorder.requireCurrent(home, access), Parallel.THREADS)
                .thenCompose(current -> after(CHECK_EVERY)));
      }
    };
  }

  private static CompletableFuture<Boolean> after(Duration time) {
    return new CompletableFuture<Boolean>()
        .completeOnTimeout(true, time.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Makes the next change take the lease again. Called when a node refuses a command, as it does
   * after a reboot.
   */
  void lost(ClusterAccess access) {
    holder(access).set("");
  }

  <T> T renewing(ClusterAccess access, String run, Supplier<T> work) {
    if (run.isEmpty()) {
      return work.get();
    }
    Runnable renew =
        () ->
            access
                .cluster()
                .nodes()
                .forEach(
                    node ->
                        renewals.compute(
                            node.login(),
                            (login, last) ->
                                last == null || last.isDone() ? renew(access, node, run) : last));
    Future<?> repeated = timer.scheduleWithFixedDelay(renew, 0, 1, TimeUnit.SECONDS);
    try {
      return work.get();
    } finally {
      repeated.cancel(false);
    }
  }

  /** Renews the lease on one node. An unreachable node is retried at the usual interval. */
  private static CompletableFuture<?> renew(ClusterAccess access, Cluster.Member node, String run) {
    return CompletableFuture.allOf(
        CompletableFuture.runAsync(() -> Lease.renew(access, node, run), Parallel.THREADS),
        after(Lease.RENEWAL));
  }

  private AtomicReference<String> holder(ClusterAccess access) {
    return taken.computeIfAbsent(access.cluster().name(), name -> new AtomicReference<>(""));
  }
}
