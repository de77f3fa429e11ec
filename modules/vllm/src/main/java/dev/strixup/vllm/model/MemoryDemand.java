package dev.strixup.vllm.model;

import dev.strixup.serving.Model;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Optional;
import java.util.OptionalLong;

/** What one rank needs of its node's memory, roughly: activations are left for vLLM to judge. */
public record MemoryDemand(long weightBytes, long cacheBytes, OptionalLong context) {
  private static final long USUAL_CONTEXT = 32768;

  /** For activations and the runtime. */
  private static final long OVERHEAD = 4 * Space.GIB;

  public static MemoryDemand of(
      long weightBytes,
      ModelShape shape,
      Recipe recipe,
      Optional<Integer> asked,
      RankLayout layout) {
    long context =
        asked
            .or(recipe::context)
            .map(Integer::longValue)
            .orElse(Math.min(USUAL_CONTEXT, shape.longestContext()));
    long cache =
        recipe
            .kvCacheGib()
            .map(gib -> (long) (gib * Space.GIB))
            .orElse(shape.cacheBytes(context, layout));
    return new MemoryDemand(
        weightBytes / layout.ranks(),
        cache,
        context > 0 ? OptionalLong.of(context) : OptionalLong.empty());
  }

  /** With the settings alone. */
  public static MemoryDemand of(Model model, VllmSettings settings, RankLayout layout) {
    return of(model, settings, layout, Allowance.NONE);
  }

  /** With the model's draft. */
  public static MemoryDemand of(
      Model model, VllmSettings settings, RankLayout layout, Allowance allowance) {
    MemoryDemand demand =
        of(
            TransformersFormat.INSTANCE.weightBytes(model.files()),
            ModelShape.of(model.config()),
            settings.recipe(),
            allowance.context() > 0 ? Optional.of((int) allowance.context()) : settings.context(),
            layout);
    Drafting drafting = new Drafting(model, settings);
    long draftCache =
        settings.recipe().kvCacheGib().isPresent()
            ? 0
            : drafting.cacheBytes(demand.context.orElse(0), layout);
    // Without its side files, the limit of an embedding or reranking model is left to vLLM.
    boolean limitIsOpen =
        !SideFiles.wereRead(model)
            && settings.context().or(settings.recipe()::context).isEmpty()
            && ModelTask.of(model, settings).pools();
    return new MemoryDemand(
        demand.weightBytes + drafting.weightBytes(layout),
        demand.cacheBytes + draftCache,
        limitIsOpen ? OptionalLong.empty() : demand.context);
  }

  /** For placing it among other models: the cache of two requests, and vLLM's own needs. */
  public long withRoomToWork() {
    return weightBytes + 2 * cacheBytes + OVERHEAD;
  }

  /** What is left beside it and vLLM's own needs. */
  long spare(long usableBytes) {
    return usableBytes - weightBytes - cacheBytes - OVERHEAD;
  }

  boolean fits(long usableBytes) {
    return cacheBytes <= usableBytes - weightBytes;
  }
}
