package dev.strixup.runtime.record;

import dev.strixup.api.Secret;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StoredCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The nodes and secrets that this controller's own cluster files have named for a cluster, or that
 * its user has approved. A state from the record can use no others.
 *
 * @param file the most recent of those cluster files, which a watch uses to find the nodes
 */
public record Known(Cluster file, List<Cluster.Member> nodes, List<Secret> secrets) {
  private static final String FILE = "known.json";

  public Known {
    file = file.with(List.of());
    nodes = nodes.stream().filter(Cluster.Member::resolved).distinct().toList();
    secrets = secrets.stream().distinct().toList();
  }

  public static Optional<Known> read(ClusterFolder folder) {
    return Json.readFile(folder.file(FILE), Known.class);
  }

  public void save(ClusterFolder folder) {
    if (!read(folder).equals(Optional.of(this))) {
      PrivateFiles.write(folder.file(FILE), Json.write(this));
    }
  }

  /**
   * Adds the nodes and secrets of a state that comes from this controller. Its connection details
   * for a node replace older ones.
   */
  public Known with(Cluster own, Map<String, ModuleContents> modules) {
    Stream<Cluster.Member> others =
        nodes.stream().filter(old -> own.nodes().stream().noneMatch(old::sameLogin));
    return new Known(
        file,
        Stream.concat(own.nodes().stream(), others).toList(),
        Stream.concat(secrets.stream(), new StoredCluster(own).secrets(modules).stream()).toList());
  }
}
