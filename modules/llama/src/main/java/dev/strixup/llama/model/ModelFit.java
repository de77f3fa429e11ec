package dev.strixup.llama.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.ContextLimit;
import dev.strixup.serving.Model;
import dev.strixup.serving.NodeMemory;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Decides how many nodes serve a model, and whether it fits on them.
 *
 * @param memories each node's memory in bytes, in the order of the cluster file
 */
record ModelFit(
    MemoryDemand demand, Allowance allowance, Optional<Integer> asked, List<Long> memories) {
  static final String MEMORY_CHECK = "model-memory";
  static final String DISK_CHECK = "disk-space";

  static ModelFit of(
      Inspection<LlamaSettings> inspection,
      Model model,
      ToLongFunction<NodeMemory> usable,
      boolean gpu) {
    LlamaSettings settings = inspection.settings();
    Optional<Integer> asked = settings.askedNodes(inspection.nodes().size());
    List<Long> memories =
        inspection.nodes().stream().map(node -> usable.applyAsLong(NodeMemory.of(node))).toList();
    Function<Allowance, ModelFit> with =
        allowance ->
            new ModelFit(MemoryDemand.of(model, settings, allowance), allowance, asked, memories);
    ModelFit plain = with.apply(Allowance.NONE);
    if (plain.problem().isPresent()) {
      // Waiving the check means that the user knows that the model fits unchanged.
      boolean mayBeLazy = mayLeaveTableOnDisk(settings) && !inspection.waived(MEMORY_CHECK);
      ModelFit lazy = with.apply(Allowance.TABLE_ON_DISK);
      return mayBeLazy && lazy.problem().isEmpty() ? lazy : plain;
    }
    return gpu ? plain.enlarged(model, settings, with) : plain;
  }

  /**
   * Whether the n-gram table may stay on disk. This is never chosen for one of several models,
   * which has only the memory that its placement assigned.
   */
  static boolean mayLeaveTableOnDisk(LlamaSettings settings) {
    return settings.measuredDefault("table-on-disk").isPresent()
        && settings.scope().isEmpty()
        && MemoryDemand.lazyMode(settings.flags()).isEmpty();
  }

  /**
   * Adds the measured defaults that fit on the same nodes, so that a default never stops a model
   * from fitting or spreads it over more nodes. Speculation has been measured on one node only.
   */
  private ModelFit enlarged(
      Model model, LlamaSettings settings, Function<Allowance, ModelFit> with) {
    ModelFit speculating = with.apply(Allowance.SPECULATION);
    boolean speculates =
        nodes() == 1
            && Drafting.recipe(model, settings).isPresent()
            && speculating.spareOn(1) >= 0
            && settings.scope().stream()
                .allMatch(own -> speculating.demand.bytesPerNode(1) <= own.bytesPerNode());
    ModelFit usual = speculates ? speculating : this;
    Optional<JsonObject> longer = settings.measuredDefault("context");
    if (longer.isEmpty()
        || settings.scope().isPresent()
        || settings.context().isPresent()
        || ModelTask.of(model, settings) != Task.CHAT) {
      return usual;
    }
    return ContextLimit.longer(
            demand.context(),
            longer.get().getLong("tokens"),
            new ModelShape(model.config()).longestContext(),
            tokens -> with.apply(usual.allowance.withContext(tokens)).spareOn(nodes()))
        .stream()
        .mapToObj(tokens -> with.apply(usual.allowance.withContext(tokens)))
        .findFirst()
        .orElse(usual);
  }

  /** Returns the spare memory on this many nodes. Negative if the model does not fit. */
  private long spareOn(int count) {
    long spare =
        MemoryDemand.room(memories.subList(0, count)) - demand.weightBytes() - demand.cacheBytes();
    return demand.leftOnHead(memories) < 0 ? -1 : spare;
  }

  /**
   * Checks the context against the model's limit. Slots that the user requests share the context,
   * so the limit applies to each slot.
   */
  static Optional<Problem> context(Model model, LlamaSettings settings) {
    boolean stretched =
        Flags.options(settings.flags()).stream()
            .anyMatch(option -> option.matches("--(rope-.*|yarn-.*|override-kv)"));
    long slots = Slots.asked(settings.flags()).orElse(1);
    long longest = stretched ? 0 : slots * new ModelShape(model.config()).longestContext();
    return ContextLimit.problem("llama", model, settings.context(), longest);
  }

  /**
   * Returns the requested number of nodes, or else the fewest that fit, since each extra node adds
   * a network hop to every token.
   */
  int nodes() {
    return asked.orElse(demand.fewestNodes(memories).orElse(memories.size()));
  }

  /**
   * Returns the number of layers for each node, in llama.cpp's device order: the workers, then the
   * head. llama.cpp's default split follows free memory, and ignores what the head holds besides
   * its layers. Empty if that amount is small.
   */
  Optional<String> tensorSplit(int layers) {
    int withOutput = layers + 1;
    if (nodes() == 1 || nodes() > withOutput || demand.headBytes() < Space.GIB) {
      return Optional.empty();
    }
    long allRoom = MemoryDemand.room(memories.subList(1, nodes()));
    allRoom += Math.max(0, demand.leftOnHead(memories));
    List<String> shares = new ArrayList<>();
    long placed = 0;
    for (int worker = 1; worker < nodes(); worker++) {
      double part = (double) MemoryDemand.room(memories.subList(1, worker + 1)) / allRoom;
      // Every node takes at least one layer.
      int most = withOutput - (nodes() - worker);
      long upTo = Math.min(most, Math.max(placed + 1, Math.round(part * withOutput)));
      shares.add("" + (upTo - placed));
      placed = upTo;
    }
    shares.add("" + (withOutput - placed));
    return Optional.of(String.join(",", shares));
  }

  Optional<Problem> problem() {
    if (demand.headBytes() > 0 && demand.leftOnHead(memories) < 0) {
      return Optional.of(
          new Problem(
              "The head has too little memory for the part of the model that only it can hold",
              "The n-gram table and the checkpoints need %s, and the head may use %s"
                  .formatted(
                      Space.inWords(demand.headBytes()),
                      Space.inWords(MemoryDemand.room(memories.subList(0, 1)))),
              "Choose a smaller quantisation, or lower --ctx-checkpoints in llama.flags. The flags"
                  + " [--lazy-mode, \"on\"] leave an n-gram table on the disk."));
    }
    OptionalInt fewest = demand.fewestNodes(memories);
    if (fewest.isPresent() && fewest.getAsInt() <= nodes()) {
      return Optional.empty();
    }
    boolean weightsFit = demand.weightBytes() < room();
    String problem = weightsFit ? "The context does not fit in" : "The model is too large for";
    String remedy =
        weightsFit
            ? "Lower llama.context, or add nodes."
            : "Choose a smaller quantisation, or add nodes. `strixup models` shows which fit.";
    return Optional.of(
        new Problem(
            "%s the memory of %d node(s)".formatted(problem, nodes()),
            "It needs %s, and may use %s".formatted(demand.inWords(), Space.inWords(room())),
            fewest.isPresent()
                ? "It fits on %d: remove llama.nodes.".formatted(fewest.getAsInt())
                : remedy));
  }

  String inWords(Model model, LlamaSettings settings) {
    return "With its context of %d%s%s, the model takes %s of %s on %d node(s)"
        .formatted(
            demand.context(),
            new Drafting(model, settings, allowance).inWords().map(it -> " and " + it).orElse(""),
            allowance.tableOnDisk() ? " and its n-gram table on the disk" : "",
            Space.inWords(demand.weightBytes() + demand.cacheBytes()),
            Space.inWords(room()),
            nodes());
  }

  private long room() {
    return MemoryDemand.room(memories.subList(0, nodes()));
  }
}
