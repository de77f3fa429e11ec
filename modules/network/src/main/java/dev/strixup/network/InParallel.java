package dev.strixup.network;

import dev.strixup.api.ConnectionLost;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Runs tasks that mostly wait for nodes, each on its own thread. */
public final class InParallel {
  private InParallel() {}

  /**
   * Waits for all tasks, so that none is still running during a retry. Throws the first failure.
   */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Callable<R>> tasks =
          items.stream().<Callable<R>>map(item -> () -> work.apply(item)).toList();
      List<R> results = new ArrayList<>();
      for (Future<R> future : threads.invokeAll(tasks)) {
        results.add(future.get());
      }
      return results;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectionLost("The link test was interrupted", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }
}
