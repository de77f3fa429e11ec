package dev.strixup.ssh;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * Runs each task on its own thread. The timer only starts tasks, so a task that blocks on a lock or
 * a full socket cannot delay a timeout.
 */
final class Background {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(daemons("ssh-background"));
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, daemons("ssh-timer"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private Background() {}

  static void now(Runnable task) {
    THREADS.execute(task);
  }

  static Future<?> after(Duration delay, Runnable task) {
    return TIMER.schedule(() -> now(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  static Future<?> every(Duration period, Runnable task) {
    long nanos = period.toNanos();
    return TIMER.scheduleWithFixedDelay(() -> now(task), nanos, nanos, TimeUnit.NANOSECONDS);
  }

  private static ThreadFactory daemons(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
