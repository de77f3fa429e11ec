package dev.strixup.vllm.model;

import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.serving.ContextLimit;
import dev.strixup.serving.Model;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that a model can be split as the settings ask: its attention heads must divide among the
 * ranks, and each rank must fit in memory.
 */
record ModelFit(Model model, VllmSettings settings, RankLayout layout) {
  static final String MEMORY_CHECK = "model-memory";
  static final String DISK_CHECK = "disk-space";
  private static final String ALLOW_LONG = "VLLM_ALLOW_LONG_MAX_MODEL_LEN";

  /**
   * Checks the context against the model's limit. If the user extends that limit, the check is left
   * to vLLM.
   */
  static Optional<Problem> context(Model model, VllmSettings settings) {
    Recipe recipe = settings.recipe();
    boolean stretched =
        Stream.of(settings.env(), recipe.env()).anyMatch(env -> env.containsKey(ALLOW_LONG))
            || Stream.concat(settings.flags().stream(), recipe.flags().stream())
                .anyMatch(word -> word.matches("(?s)--(hf.overrides|rope.scaling|config\\b).*"));
    return ContextLimit.problem(
        "vllm", model, settings.context(), stretched ? 0 : ModelShape.contextLimit(model.config()));
  }

  /**
   * Returns the measured defaults that fit on a GPU with this much memory. One of several models
   * gets none, since it has only the memory that its placement assigned.
   */
  Allowance allowance(long bytes) {
    Arguments flags = Arguments.of(settings);
    if (settings.scope().isPresent()
        || ModelTask.of(model, settings).pools()
        || flags.hasAny("--config")) {
      return Allowance.NONE;
    }
    long usable = (long) (bytes * settings.memoryUtilization());
    long context = longerContext(flags, usable);
    long spare =
        MemoryDemand.of(model, settings, layout, new Allowance(context, false)).spare(usable);
    boolean graphs =
        layout.ranks() == 1
            && !settings.speculationKind().isRequested()
            && !flags.speculate()
            && settings
                .measuredDefault("graphs-on-one-node")
                .filter(it -> spare >= it.getLong("spare-gib") * Space.GIB)
                .isPresent();
    return new Allowance(context, graphs);
  }

  /**
   * Returns a longer default context, or 0 for none. There is none if the cache size is fixed or
   * chunked prefill is off, since the cache or a single batch might then be too small.
   */
  private long longerContext(Arguments flags, long usable) {
    if (settings.context().or(settings.recipe()::context).isPresent()
        || flags.hasAny("--kv-cache-memory-bytes", "--num-gpu-blocks-override", "--hf-overrides")
        || !flags.toggle("enable-chunked-prefill").orElse(true)) {
      return 0;
    }
    return ContextLimit.longer(
            MemoryDemand.of(model, settings, layout).context().orElse(0),
            settings.measuredDefault("context").map(it -> it.getLong("tokens")).orElse(0L),
            ModelShape.of(model.config()).longestContext(),
            tokens ->
                MemoryDemand.of(model, settings, layout, new Allowance(tokens, false))
                    .spare(usable))
        .orElse(0);
  }

  Optional<Problem> heads() {
    ModelShape shape = ModelShape.of(model.config());
    if (shape.splits(layout.tensor())) {
      return Optional.empty();
    }
    String remedy =
        ModelShape.isEncoder(model.config())
            ? "Let one node serve it, with tensor-parallel: 1 under vllm."
            : ("Divide it by layers instead, with pipeline-parallel: %d and"
                    + " tensor-parallel: 1 under vllm. With tensor-parallel: 1 alone, one node"
                    + " serves it.")
                .formatted(layout.ranks());
    return Optional.of(
        new Problem(
            "The attention heads of %s do not divide among %d nodes"
                .formatted(model.id(), layout.tensor()),
            "It has %d attention heads and %d key-value heads"
                .formatted(shape.heads(), shape.kvHeads()),
            remedy));
  }

  Optional<Problem> memory(Node node, long bytes) {
    MemoryDemand demand = MemoryDemand.of(model, settings, layout);
    long usable = (long) (bytes * settings.memoryUtilization());
    if (demand.fits(usable)) {
      return Optional.empty();
    }
    boolean weightsFit = demand.weightBytes() < usable;
    return Optional.of(
        new Problem(
            (weightsFit
                    ? "The context does not fit in the memory of "
                    : "The model is too large for the memory of ")
                + node.name(),
            "Its rank needs %s for weights and %s for the context, and may use %s of %s"
                .formatted(
                    Space.inWords(demand.weightBytes()),
                    Space.inWords(demand.cacheBytes()),
                    Space.inWords(usable),
                    Space.inWords(bytes)),
            weightsFit
                ? "Lower vllm.context, or add nodes."
                : "Choose a smaller or quantised model, or add nodes. `strixup models` shows which fit."));
  }
}
