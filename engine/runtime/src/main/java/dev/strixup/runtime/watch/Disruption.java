package dev.strixup.runtime.watch;

import java.time.Duration;

/** A cluster's fault during a run, and how long the watch attributes it to that run. */
enum Disruption {
  NONE(Duration.ZERO),
  NODE_AWAY(Duration.ofSeconds(30)),
  REBOOT(Duration.ofMinutes(5)),
  /** The model does not answer, and no server is starting. */
  SERVER_GONE(Duration.ofSeconds(90));

  final Duration patience;

  Disruption(Duration patience) {
    this.patience = patience;
  }

  static Disruption of(Watched watched, Glance glance) {
    if (!glance.health().inReach()) {
      return watched.mayBeRebooting() ? REBOOT : NODE_AWAY;
    }
    return glance.health().silent() && !glance.starting() && !watched.takingDown()
        ? SERVER_GONE
        : NONE;
  }
}
