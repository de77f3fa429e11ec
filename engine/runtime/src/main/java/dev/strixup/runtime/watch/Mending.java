package dev.strixup.runtime.watch;

import java.time.Duration;
import java.util.Optional;

/**
 * The watch's past repairs of a cluster, which decide how soon it may try again. Times are in epoch
 * milliseconds.
 *
 * @param tries the number of repairs since the cluster was last found healthy
 */
public record Mending(int tries, long triedAt, long rebootedAt) {
  public static final Mending NEVER = new Mending(0, 0, 0);

  private static final Duration BETWEEN_REBOOTS = Duration.ofHours(1);
  private static final Duration FIRST_PAUSE = Duration.ofMinutes(2);
  private static final int MOST_DOUBLINGS = 8;

  /** Returns the reason not to repair this failure now, if there is one. */
  public Optional<String> obstacle(Health health, long now) {
    if (!health.inReach()) {
      return Optional.of("The repair waits until every node can be checked.");
    }
    if (health.harmful()) {
      return Optional.of(Harmless.WAITS + ". Run strixup apply when downtime is acceptable.");
    }
    if (!health.rebootRisks().isEmpty()) {
      return Optional.of(
          "The watch leaves the reboot to you. " + health.rebootRisks().get(0) + ".");
    }
    if (health.rebootDue()) {
      return Optional.of("The repair waits, since the watch has rebooted a node within the hour.")
          .filter(text -> now < rebootedAt + BETWEEN_REBOOTS.toMillis());
    }
    return Optional.of("The repair has not helped, and will be tried again.")
        .filter(
            text ->
                tries > 0
                    && now
                        < triedAt
                            + (FIRST_PAUSE.toMillis() << Math.min(tries - 1, MOST_DOUBLINGS)));
  }

  public Mending tried(Health health, long now) {
    return new Mending(tries + 1, now, health.rebootDue() ? now : rebootedAt);
  }

  /**
   * Records a repair's reboot. The hour between reboots counts from the end of the run, whether or
   * not the reboot was expected.
   */
  public Mending rebootedBy(long time) {
    return new Mending(tries, triedAt, Math.max(rebootedAt, time));
  }

  public Mending recovered() {
    return new Mending(0, triedAt, rebootedAt);
  }
}
