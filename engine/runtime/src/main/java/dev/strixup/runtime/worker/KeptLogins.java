package dev.strixup.runtime.worker;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.ssh.Connections;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The worker's connections to each cluster, and the secrets that its runs were given to open them.
 */
public final class KeptLogins implements AutoCloseable {
  /** sshd and sudo lock out a client that fails in quick succession. */
  static final Duration REFUSAL_PAUSE = Duration.ofSeconds(6);

  private record Logins(SecretHandover handover, Connections connections) {}

  private final Home home;
  private final Map<String, Logins> logins = new ConcurrentHashMap<>();

  /** The cluster of each running call. */
  private final Collection<String> busy = new ConcurrentLinkedQueue<>();

  /** The clusters whose secrets may still be held. */
  private final Set<String> served = ConcurrentHashMap.newKeySet();

  KeptLogins(Home home) {
    this.home = home;
  }

  <T> T during(Manifest manifest, Function<ClusterAccess, T> call) {
    Cluster cluster = manifest.cluster();
    busy.add(cluster.name());
    try {
      Logins kept = logins(cluster.name());
      return call.apply(new ClusterAccess(manifest, kept.connections(), kept.handover()));
    } finally {
      busy.remove(cluster.name());
      served.add(cluster.name());
    }
  }

  /**
   * Gives a command the logins that the last run has left open, as OpenSSH's ControlPersist does.
   */
  public void lend(ClusterAccess access) {
    if (!busy.contains(access.cluster().name())) {
      access.connections().adopt(logins(access.cluster().name()).connections());
      Parallel.map(
          access.cluster().nodes(),
          node -> {
            access.connections().vet(node.endpoint());
            return node;
          });
    }
  }

  /** Takes over the logins of a command, for the run that it is about to start. */
  public void adopt(ClusterAccess access) {
    if (!busy.contains(access.cluster().name())) {
      logins(access.cluster().name()).connections().adopt(access.connections());
    }
  }

  /** Deletes the secrets of runs that have ended, whether or not a command is attached. */
  public void forgetSecretsOfEnded(Predicate<String> underWay) {
    served.addAll(SecretHandover.clusters(home));
    for (String cluster : List.copyOf(served)) {
      if (!busy.contains(cluster) && !underWay.test(cluster)) {
        served.remove(cluster);
        logins(cluster).handover().clearUnless(() -> underWay.test(cluster));
      }
    }
  }

  private Logins logins(String cluster) {
    return logins.computeIfAbsent(
        cluster,
        name -> {
          SecretHandover handover = new SecretHandover(home, name);
          return new Logins(
              handover, new Connections(home.connectionFactory(), handover, REFUSAL_PAUSE));
        });
  }

  @Override
  public void close() {
    logins.values().forEach(kept -> kept.connections().close());
  }
}
