package dev.strixup.runtime.watch;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.state.ClusterRecord;
import java.nio.file.Path;
import java.util.Optional;

/** What the owner has told {@code watch} to do for one cluster, as the state folder keeps it. */
public record WatchSpec(long everySeconds, Webhook webhook, boolean mend) {
  /** Nothing if the cluster is not watched. */
  public static Optional<WatchSpec> read(Home home, String cluster) {
    // The name may come from anyone who reaches the server, so it is not taken for a path.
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

  public void save(Home home, String cluster) {
    PrivateFiles.write(file(home, cluster), Json.write(this));
  }

  private static Path file(Home home, String cluster) {
    return home.clusters().resolve(cluster).resolve("watch.json");
  }
}
