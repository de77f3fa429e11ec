package dev.strixup.runtime.record;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.state.ClusterRecord;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** One cluster's files in the state folder, stored under the name in its cluster file. */
public record ClusterFolder(Home home, String name) {
  public static List<ClusterFolder> all(Home home) {
    return PrivateFiles.list(home.clusters()).stream()
        .map(folder -> new ClusterFolder(home, folder.getFileName().toString()))
        .toList();
  }

  public Path file(String file) {
    return home.clusters().resolve(name).resolve(file);
  }

  Optional<String> cachedText() {
    return PrivateFiles.read(file(NodeRecord.RECORD));
  }

  /**
   * Returns the cached copy of the nodes' record. Its states are unchecked data from the nodes, and
   * must not be used directly.
   */
  public Optional<ClusterRecord> cached() {
    return Json.readFile(file(NodeRecord.RECORD), ClusterRecord.class);
  }

  /** Whether the cache holds any generation of the given record. */
  public boolean caches(ClusterRecord record) {
    return cached().filter(kept -> kept.id().equals(record.id())).isPresent();
  }

  /** A cache that cannot be written, as on a full disk, must not stop a command. */
  void cache(ClusterRecord record) {
    try {
      PrivateFiles.write(file(NodeRecord.RECORD), Json.write(record));
    } catch (UncheckedIOException unwritable) {
      LoggerFactory.getLogger(ClusterFolder.class).warn("Cannot cache the record", unwritable);
    }
  }
}
