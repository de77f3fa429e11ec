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

/** Keeps a run's lease on its cluster for as long as the worker has one of its activities. */
final class Leases {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(15);

  private final Home home;
  private final ScheduledExecutorService timer;

  /** The bring-up that has last taken each cluster's lease here, by the cluster's name. */
  private final Map<String, AtomicReference<String>> taken = new ConcurrentHashMap<>();

  /** The last renewal on each node, by its login. It ends when the next one is due. */
  private final Map<String, CompletableFuture<?>> renewals = new ConcurrentHashMap<>();

  Leases(Home home, ScheduledExecutorService timer) {
    this.home = home;
    this.timer = timer;
  }

  /** Comes before every change. Only a bring-up's first one costs anything. */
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
   * For a call that waits, and so may never come to a change. Every so often this reads the record
   * in the background, and it throws {@link Superseded} once that has moved.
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

  /** For when a node has refused a command, as it does after its reboot. */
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

  /** A node that is away is tried again like any other. */
  private static CompletableFuture<?> renew(ClusterAccess access, Cluster.Member node, String run) {
    return CompletableFuture.allOf(
        CompletableFuture.runAsync(() -> Lease.renew(access, node, run), Parallel.THREADS),
        after(Lease.RENEWAL));
  }

  private AtomicReference<String> holder(ClusterAccess access) {
    return taken.computeIfAbsent(access.cluster().name(), name -> new AtomicReference<>(""));
  }
}
