package dev.strixup.runtime.watch;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.state.ClusterRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The settings of {@code watch} for one cluster, as stored in the state folder.
 *
 * @param setAt when the watch was set, in epoch milliseconds
 */
public record WatchSpec(
    long everySeconds, Webhook webhook, Webhook heartbeat, boolean mend, long setAt) {
  /** The time allowed for the schedule and the worker to start a check. */
  private static final Duration SLACK = Duration.ofSeconds(15);

  private static final Duration LONGEST_CHECK = Duration.ofMinutes(15);

  public WatchSpec {
    heartbeat = requireNonNullElse(heartbeat, Webhook.NONE);
  }

  /** The clusters that this state folder watches. */
  public static List<String> names(Home home) {
    return ClusterFolder.all(home).stream()
        .map(ClusterFolder::name)
        .filter(name -> read(home, name).isPresent())
        .toList();
  }

  /** Returns empty if the cluster is not watched. */
  public static Optional<WatchSpec> read(Home home, String cluster) {
    // Anyone who can reach the Temporal server can supply the name, so it is not trusted as a path.
    return PrivateFiles.list(home.clusters()).stream()
        .filter(folder -> folder.getFileName().toString().equals(cluster))
        .findFirst()
        .flatMap(folder -> Json.readFile(file(home, cluster), WatchSpec.class))
        .filter(spec -> spec.webhook() != null);
  }

  /** The name under which the cluster is watched, which may be one that it had earlier. */
  public static Optional<String> nameOf(Home home, ClusterRecord record) {
    return ClusterFolder.all(home).stream()
        .filter(folder -> folder.caches(record))
        .map(ClusterFolder::name)
        .filter(name -> read(home, name).isPresent())
        .findFirst();
  }

  public static void withdraw(Home home, String cluster) {
    PrivateFiles.delete(file(home, cluster));
  }

  /**
   * Whether a check should have ended by now, and none has.
   *
   * @param checkingSince when the check that is running began, if one is
   */
  public boolean overdue(WatchRecord record, Optional<Instant> checkingSince, Instant now) {
    Instant due = Instant.ofEpochMilli(Math.max(setAt, record.endedAt())).plusSeconds(everySeconds);
    return now.isAfter(due.plus(SLACK))
        && checkingSince.filter(began -> now.isBefore(began.plus(LONGEST_CHECK))).isEmpty();
  }

  /** Saves the settings. A new watch keeps only the repair times of an earlier watch. */
  public void save(Home home, String cluster) {
    if (read(home, cluster).isEmpty()) {
      WatchRecord.fresh(WatchRecord.read(home, cluster).mending()).save(home, cluster);
    }
    PrivateFiles.write(file(home, cluster), Json.write(this));
  }

  private static Path file(Home home, String cluster) {
    return home.clusters().resolve(cluster).resolve("watch.json");
  }
}
