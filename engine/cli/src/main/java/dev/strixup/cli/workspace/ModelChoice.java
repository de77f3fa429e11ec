package dev.strixup.cli.workspace;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Scope;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves {@code --model} in a cluster with several models. */
public final class ModelChoice {
  private ModelChoice() {}

  /**
   * Returns a view of the cluster for each replica of the named model, or for every server if no
   * model is named.
   */
  public static List<ClusterAccess> servers(ClusterAccess access, @Nullable String model) {
    require(access.cluster(), model);
    return access.servers().stream()
        .filter(
            server ->
                model == null || model.equals(requireNonNull(server.cluster().scope()).model()))
        .toList();
  }

  /**
   * Returns the model's name for a command that works on one model. It is empty if the file has no
   * section for several models.
   */
  public static String one(Cluster cluster, @Nullable String model) {
    require(cluster, model);
    List<String> names = Models.of(cluster).names();
    if (model == null && names.size() > 1) {
      throw new BadInput(
          cluster.name() + " has several models",
          "Choose one with --model: " + String.join(", ", names) + ".");
    }
    return model == null ? String.join("", names) : model;
  }

  /** Returns a replica of the model to measure. An on-demand model is loaded first. */
  public static ServedModel served(
      CommandContext context, ClusterAccess access, @Nullable String model) {
    one(access.cluster(), model);
    LiveState live = new LiveState(access, context.modules());
    for (ClusterAccess server : servers(access, model)) {
      Optional<Scope> onDemand =
          Optional.ofNullable(server.cluster().scope()).filter(Scope::onDemand);
      while (live.of(server).serving().orElse(true) || live.of(server).starting()) {
        onDemand.ifPresent(live.entrances()::wake);
        Optional<ServedModel> found = ServedModel.of(server, context.subjects(server.cluster()));
        if (found.isPresent()) {
          return found.get();
        }
        if (onDemand.isEmpty()) {
          break;
        }
        Parallel.sleep(Duration.ofSeconds(1));
      }
    }
    throw new CannotContinue(
        access.cluster().name() + " is not serving, so there is nothing to measure",
        "",
        "strixup status says why, and strixup apply brings it up.");
  }

  /** Refuses a name that the cluster does not have. */
  public static void require(Cluster cluster, @Nullable String model) {
    List<String> names = Models.of(cluster).names();
    if (model != null && !names.contains(model)) {
      throw new BadInput(
          cluster.name() + " has no model called " + Mistake.quote(model),
          names.isEmpty()
              ? "--model applies only to a cluster file with a models section. Leave it out."
              : Keys.suggest(model, names));
    }
  }
}
