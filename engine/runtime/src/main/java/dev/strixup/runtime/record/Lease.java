package dev.strixup.runtime.record;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import java.time.Duration;

/**
 * A run's right to change a cluster. The lease only makes other runs wait. It is the record's
 * generation that stops an outdated run from making changes.
 *
 * @param holder the run's id
 * @param age how long ago it was renewed
 */
public record Lease(String holder, Duration age) {
  public static final Duration TERM = Duration.ofSeconds(60);
  public static final Duration RENEWAL = Duration.ofSeconds(5);

  public boolean renewedSince(Lease earlier) {
    return age.compareTo(earlier.age) < 0;
  }

  /** Does nothing unless the run has the lease on that node. */
  public static void renew(ClusterAccess access, Cluster.Member node, String run) {
    new NodeRecord(node, access.connect(node)).renew(run);
  }
}
