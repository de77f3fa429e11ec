package dev.strixup.runtime.nodes;

import java.time.Duration;
import java.util.function.Supplier;

/** Adds up the time during which at least one piece of work was running. */
final class Stopwatch {
  private int running;
  private long since;
  private long nanos;

  <T> T time(Supplier<T> work) {
    count(1);
    try {
      return work.get();
    } finally {
      count(-1);
    }
  }

  synchronized Duration total() {
    return Duration.ofNanos(nanos);
  }

  private synchronized void count(int more) {
    long now = System.nanoTime();
    nanos += running > 0 ? now - since : 0;
    since = now;
    running += more;
  }
}
