package dev.strixup.vllm.model;

import dev.strixup.serving.Model;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Optional;
import java.util.OptionalLong;

/** An estimate of the memory that one rank needs. vLLM itself checks the memory for activations. */
public record MemoryDemand(long weightBytes, long cacheBytes, OptionalLong context) {
  private static final long USUAL_CONTEXT = 32768;

  /** The memory for activations and the runtime. */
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

  /** Estimates the demand from the settings alone, with no allowance. */
  public static MemoryDemand of(Model model, VllmSettings settings, RankLayout layout) {
    return of(model, settings, layout, Allowance.NONE);
  }

  /** Estimates the demand of the model and its draft. */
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
    // If the side files were not read, vLLM chooses an embedding or reranking model's context
    // limit.
    boolean limitIsOpen =
        !SideFiles.wereRead(model)
            && settings.context().or(settings.recipe()::context).isEmpty()
            && ModelTask.of(model, settings).pools();
    return new MemoryDemand(
        demand.weightBytes + drafting.weightBytes(layout),
        demand.cacheBytes + draftCache,
        limitIsOpen ? OptionalLong.empty() : demand.context);
  }

  /**
   * Returns the memory to reserve when several models are placed: the weights, the cache for two
   * requests, and vLLM's overhead.
   */
  public long withRoomToWork() {
    return weightBytes + 2 * cacheBytes + OVERHEAD;
  }

  /** Returns the memory that is left after the weights, the cache and vLLM's overhead. */
  long spare(long usableBytes) {
    return usableBytes - weightBytes - cacheBytes - OVERHEAD;
  }

  boolean fits(long usableBytes) {
    return cacheBytes <= usableBytes - weightBytes;
  }
}
