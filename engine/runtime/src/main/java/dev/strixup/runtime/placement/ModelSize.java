package dev.strixup.runtime.placement;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Sizing;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Subject;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.ModelSettings;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One model's size, as its serving engine estimates it. The model's files are queried at most once.
 */
final class ModelSize<S> {
  private static final double GIB = 1L << 30;

  private final String model;
  private final ModelSettings settings;
  private final int most;
  private final Sizing<S> sizing;
  private final Inspection<S> inspection;
  private @Nullable Map<Integer, Long> shapes;

  private ModelSize(
      ClusterAccess view, ModelSettings settings, int most, String module, Subject<S> engine) {
    this.most = most;
    this.settings = settings;
    model = requireNonNull(view.cluster().scope()).model();
    sizing = engine.modelServer().flatMap(ModelServer::sizing).orElseThrow();
    // Drop the scope, because it would fix the number of nodes, which is not chosen yet.
    inspection =
        new StepContext(view.to(view.cluster().unscoped()))
            .inspection(module, engine.settings(), 0, List.of());
  }

  /**
   * Prepares to size a model, using the cache and the access to model files of the node {@code
   * from}.
   */
  static ModelSize<?> of(
      ClusterAccess access, Map<String, ModuleContents> installed, String model, String from) {
    ModelSettings settings = Models.of(access.cluster()).settings(model);
    int most = Models.of(access.cluster()).candidates(model).size() / settings.replicas();
    ClusterAccess view = access.in(settings.server(model, 1, 1, List.of(from), 0, 0));
    for (String module : view.cluster().chosen()) {
      ModuleContents contents = requireNonNull(installed.get(module));
      if (contents.isEngine()) {
        return new ModelSize<>(view, settings, most, module, contents.subject().orElseThrow());
      }
    }
    throw new IllegalStateException("The model " + model + " has no engine");
  }

  long memory(Node node) {
    return sizing.memory(node);
  }

  /** The numbers of nodes that a replica may have, the best first. */
  List<Integer> nodeCounts() {
    List<Integer> allowed = sizing.nodeCounts(inspection.settings(), most);
    return !settings.nodes().isEmpty() && allowed.contains(most) ? List.of(most) : allowed;
  }

  /** The bytes on each node, for each of the {@link #nodeCounts}. */
  synchronized Map<Integer, Long> shapes() {
    if (shapes == null) {
      shapes = estimate();
    }
    return shapes;
  }

  private Map<Integer, Long> estimate() {
    IntToLongFunction bytes;
    try {
      bytes =
          settings.memoryGib().isPresent()
              ? nodes -> (long) (settings.memoryGib().get() * GIB / nodes)
              : sizing.bytesPerNode(inspection);
    } catch (StepFailure failure) {
      Problem why = failure.problem();
      throw new CannotContinue(
          "The model %s cannot be placed: %s".formatted(model, why.problem()),
          why.evidence(),
          why.remedy());
    }
    Map<Integer, Long> found = new LinkedHashMap<>();
    nodeCounts().forEach(count -> found.put(count, bytes.applyAsLong(count)));
    return found;
  }
}
