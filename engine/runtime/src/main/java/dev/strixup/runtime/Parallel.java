package dev.strixup.runtime;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Does blocking work for several nodes at once. */
public final class Parallel {
  public static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "parallel");
            thread.setDaemon(true);
            return thread;
          });

  private Parallel() {}

  /**
   * Returns the results in the items' order. If any task fails, rethrows the exception of the first
   * failed item.
   */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    return items.stream().map(item -> start(() -> work.apply(item))).toList().stream()
        .map(Parallel::join)
        .toList();
  }

  /** Waits for every task, even if one has failed. */
  public static <T> void each(List<T> items, Consumer<T> work) {
    join(
        CompletableFuture.allOf(
            items.stream()
                .map(item -> CompletableFuture.runAsync(() -> work.accept(item), THREADS))
                .toArray(CompletableFuture[]::new)));
  }

  public static <R> CompletableFuture<R> start(Supplier<R> work) {
    return CompletableFuture.supplyAsync(work, THREADS);
  }

  public static <R> R join(CompletableFuture<R> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException own ? own : e;
    }
  }

  /** Whether the work completes, successfully or not, within the given time. */
  public static boolean ends(CompletableFuture<?> work, Duration limit) {
    return work.handle((value, failure) -> true)
        .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  public static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
