package dev.strixup.vllm.model;

import dev.strixup.api.ModelGuide;
import dev.strixup.api.Node;
import dev.strixup.serving.Shortlist;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.Recipes;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** The models that {@code models} and {@code init} recommend for vLLM. Each has a recipe. */
public final class VllmGuide implements ModelGuide {
  /** The default of {@code memory-utilization}. */
  private static final double SHARE = 0.9;

  @Override
  public List<Recommended> recommended(List<Node> nodes) {
    return new Shortlist(VllmGuide.class).fitting(nodes, VllmGuide::fewestNodes);
  }

  @Override
  public List<String> nextSettings() {
    return Shortlist.NEXT_SETTINGS;
  }

  /** Ray may place a rank on any node, so the smallest node decides. */
  private static OptionalInt fewestNodes(String model, long weightBytes, List<Long> memories) {
    Recipe recipe = Recipes.of(model, Map.of());
    long usable = (long) (Collections.min(memories) * SHARE);
    return IntStream.rangeClosed(1, memories.size())
        .filter(ranks -> RankLayout.widest(recipe, ranks) == ranks)
        .filter(
            ranks ->
                new MemoryDemand(weightBytes / ranks, Shortlist.CONTEXT_BYTES, OptionalLong.empty())
                    .fits(usable))
        .findFirst();
  }
}
