package dev.strixup.vllm.model;

import dev.strixup.api.Inspection;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * How a model is spread over the nodes, with one rank on each.
 *
 * @param members how many nodes take part, starting with the head. Ray may place a rank on any of
 *     them.
 */
public record RankLayout(int tensor, int pipeline, boolean onRay, int members) {
  public static RankLayout of(VllmSettings settings, int nodes) {
    int pipeline = settings.pipelineParallel();
    int tensor =
        settings.tensorParallel().orElseGet(() -> widest(settings.recipe(), nodes / pipeline));
    if ((long) tensor * pipeline > nodes) {
      String key =
          settings.tensorParallel().isPresent()
              ? "tensor-parallel"
              : pipeline > 1 ? "pipeline-parallel" : "model";
      throw new InvalidSetting(
          key,
          "Tensor parallel %d with pipeline parallel %d needs %d nodes, and the cluster has %d"
              .formatted(tensor, pipeline, (long) tensor * pipeline, nodes),
          key.equals("model")
              ? "Its recipe allows no smaller size: add nodes, or choose another model."
              : "Lower it, or add nodes.");
    }
    List<Integer> allowed = settings.recipe().tensorParallel();
    if (!allowed.isEmpty() && !allowed.contains(tensor)) {
      throw new InvalidSetting(
          "tensor-parallel",
          "The recipe of %s allows tensor parallel %s, not %d"
              .formatted(settings.model(), allowed, tensor),
          "Leave it out, or list your own sizes under vllm.recipes.");
    }
    boolean onRay = settings.executor() == VllmSettings.Executor.RAY && tensor * pipeline > 1;
    return new RankLayout(tensor, pipeline, onRay, onRay ? nodes : tensor * pipeline);
  }

  public static RankLayout of(Inspection<VllmSettings> inspection) {
    try {
      return of(inspection.settings(), inspection.nodes().size());
    } catch (InvalidSetting e) {
      throw new StepFailure(
          new Problem(String.valueOf(e.getMessage()), "vllm." + e.key(), e.suggestion()));
    }
  }

  /** Returns the node counts, up to {@code most}, at which the settings would use every node. */
  public static List<Integer> rankCounts(VllmSettings settings, int most) {
    List<Integer> counts = new ArrayList<>();
    for (int nodes = most; nodes > 0; nodes--) {
      try {
        if (of(settings, nodes).ranks() == nodes) {
          counts.add(0, nodes);
        }
      } catch (InvalidSetting tooFew) {
        break;
      }
    }
    return counts;
  }

  /**
   * Returns the largest tensor-parallel size that the recipe allows on this many nodes, or its
   * smallest size if none fits.
   */
  static int widest(Recipe recipe, int nodes) {
    List<Integer> allowed = recipe.tensorParallel();
    return allowed.isEmpty()
        ? Math.max(1, nodes)
        : allowed.stream()
            .filter(size -> size <= nodes)
            .max(Integer::compare)
            .orElse(Collections.min(allowed));
  }

  public int ranks() {
    return tensor * pipeline;
  }

  public boolean includes(Node node) {
    return node.index() < members;
  }

  public List<Node> members(Inspection<?> inspection) {
    return inspection.nodes().subList(0, members);
  }

  public String inWords() {
    return "tensor parallel " + tensor + (pipeline > 1 ? ", pipeline parallel " + pipeline : "");
  }
}
