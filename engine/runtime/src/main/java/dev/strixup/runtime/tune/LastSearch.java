package dev.strixup.runtime.tune;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.workflows.tune.Ranking;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * The result of a cluster's last search, as the state folder keeps it.
 *
 * @param at when it ended, in epoch milliseconds
 * @param settings the model's settings at the start of the search
 */
public record LastSearch(long at, Map<String, Object> settings, Ranking ranking) {
  public static Optional<LastSearch> read(Home home, String cluster, String model) {
    return Json.readFile(file(home, cluster, model), LastSearch.class);
  }

  public void write(Home home, String cluster) {
    PrivateFiles.write(file(home, cluster, ranking.model()), Json.pretty(this) + "\n");
  }

  private static Path file(Home home, String cluster, String model) {
    return new ClusterFolder(home, cluster)
        .file(model.isEmpty() ? "tune.json" : "tune-" + model + ".json");
  }
}
