package dev.strixup.cli.workspace;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code --model} chooses among a cluster's several models. */
public final class ModelChoice {
  private ModelChoice() {}

  /** The replicas of the named model, or all servers if none is named. Each is a view. */
  public static List<ClusterAccess> servers(ClusterAccess access, @Nullable String model) {
    require(access.cluster(), model);
    return access.servers().stream()
        .filter(
            server ->
                model == null || model.equals(requireNonNull(server.cluster().scope()).model()))
        .toList();
  }

  /** Refuses a name that the cluster does not have. */
  public static void require(Cluster cluster, @Nullable String model) {
    List<String> names = Models.of(cluster).names();
    if (model != null && !names.contains(model)) {
      throw new BadInput(
          cluster.name() + " has no model called " + Mistake.quote(model),
          names.isEmpty()
              ? "--model chooses among the entries under models. Leave it out."
              : Keys.suggest(model, names));
    }
  }
}
