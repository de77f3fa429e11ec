package dev.strixup.runtime.worker;

import dev.strixup.api.Change;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Scope;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Entrances;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.ssh.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps clients away from the model server while a run stops it or measures it. The hold outlasts
 * the call if the run's versions are on trial, so that clients wait for the verdict.
 *
 * @param holder distinguishes this call's hold from those of concurrent calls
 * @param servers the servers' numbers, as {@link dev.strixup.api.Entrance#hold} takes them
 */
record ClientHold(
    ClusterAccess access,
    Bundles bundles,
    Heartbeat heartbeat,
    String holder,
    List<Integer> servers) {
  private static final Duration PAUSE = Duration.ofMillis(200);

  /** Returns the servers that depend on a node. All depend on the head, where clients connect. */
  static List<Integer> serversOn(Cluster cluster, int node) {
    Stream<Integer> numbers =
        cluster.scopes().stream()
            .filter(server -> node == 0 || server.nodes().contains(cluster.nodeNames().get(node)))
            .map(Scope::number);
    return Stream.concat(Stream.of(0), numbers).toList();
  }

  /** Runs work that makes these changes. If any may stop the server, its requests finish first. */
  <T> T making(List<Change> changes, Supplier<T> work) {
    return changes.stream().anyMatch(change -> change.kind() == Change.Kind.INTERRUPTING)
        ? around(work, true)
        : work.get();
  }

  /** Runs work that needs exclusive use of the server, and does not change it. */
  <T> T alone(Supplier<T> work) {
    return around(work, false);
  }

  /** Makes new requests wait, and returns when those in flight have finished. */
  void drain() {
    for (int left = hold(); left > 0; left = hold()) {
      heartbeat.progress("Waiting for " + left + " request(s) in flight to finish", -1);
      heartbeat.sleep(PAUSE);
    }
  }

  /** Drains requests before a node goes down. A head that is already down has none in flight. */
  void drainUnlessAway() {
    try {
      drain();
    } catch (ConnectionLost | Refusal away) {
      heartbeat.progress("", -1);
    } catch (RuntimeException calledOff) {
      release(false);
      throw calledOff;
    }
  }

  void release(boolean interrupted) {
    if (access.manifest().onTrial()) {
      return;
    }
    try {
      withEntrances(
          entrances -> {
            entrances.release(holder, interrupted);
            return true;
          });
    } catch (ConnectionLost | Refusal away) {
      // The hold expires by itself.
    }
  }

  private <T> T around(Supplier<T> work, boolean interrupts) {
    boolean begun = false;
    try {
      drain();
      begun = true;
      return work.get();
    } finally {
      release(begun && interrupts);
    }
  }

  private int hold() {
    return withEntrances(entrances -> entrances.hold(holder, servers));
  }

  private <T> T withEntrances(Function<Entrances, T> work) {
    return bundles.withAll(modules -> work.apply(new LiveState(access, modules).entrances()));
  }
}
