package dev.strixup.runtime.state;

import dev.strixup.runtime.cluster.StepIds;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Work that a run does once, as opposed to a state that it reaches. Each is one entry of a plan.
 */
public enum OneOff {
  /** Stops the services of nodes that the file no longer lists, and removes their trust. */
  DROPPED_NODES,
  /** Stops the modules that the file no longer chooses. */
  DROPPED_MODULES,
  /** Stops the services, which the same run starts again. */
  RESTART,
  /** Restarts one server as installed, while a node that it does not need is unreachable. */
  RESTART_IN_PLACE,
  DOWN,
  PURGE,
  REBOOT,
  POWER_OFF,
  PRUNE;

  public static Optional<OneOff> of(String id) {
    return Stream.of(values()).filter(kind -> kind.id().equals(StepIds.plain(id))).findFirst();
  }

  /** Step ids contain a dot, so this id cannot collide with one. */
  public String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Whether this work removes what steps own from the nodes. */
  public boolean teardown() {
    return this != RESTART_IN_PLACE && this != REBOOT && this != POWER_OFF && this != PRUNE;
  }

  public boolean takesDown() {
    return this == DOWN || this == PURGE;
  }
}
