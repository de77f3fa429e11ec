package dev.strixup.llama.model;

import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * An estimate of the memory that a model and its draft need.
 *
 * @param cacheBytes the memory for the context: its cache, checkpoints and buffers
 * @param headBytes the part of the weights and the cache that only the head can hold
 * @param batch the {@code --batch-size} and {@code --ubatch-size} of a model that must read each
 *     input in one piece; 0 for any other model
 */
public record MemoryDemand(
    long weightBytes, long cacheBytes, long headBytes, long context, long batch) {
  private static final long USUAL_CONTEXT = 32768;

  /** The buffers for an input that is read in one piece grow with the square of its length. */
  private static final long USUAL_WHOLE_INPUT = 8192;

  /**
   * The share of memory that a model may use. The rest is for the system and the server's cached
   * prompts.
   */
  private static final double SHARE = 0.9;

  /** Each node's compute buffers. */
  private static final long OVERHEAD = 2 * Space.GIB;

  /** Estimates the demand from the settings alone, with no allowance. */
  static MemoryDemand of(Model model, LlamaSettings settings) {
    return of(model, settings, Allowance.NONE);
  }

  public static MemoryDemand of(Model model, LlamaSettings settings, Allowance allowance) {
    ModelShape shape = new ModelShape(model.config());
    List<String> flags = settings.flags();
    long context = allowance.context() > 0 ? allowance.context() : context(model, settings);
    long batch =
        readsWholeInputs(shape, flags)
            ? Math.min(context / Slots.of(flags).shares(), longest(shape))
            : 0;
    long files = fileBytes(model);
    long table = Math.min(files, shape.tableBytes());
    // On an integrated GPU, llama.cpp reads the table from the disk only if it is told to.
    boolean lazy = allowance.tableOnDisk() || lazyMode(flags).equals(Optional.of("on"));
    long onDisk = lazy ? table : 0;
    Drafting drafting = new Drafting(model, settings, allowance);
    long checkpoints = Checkpoints.of(model, settings, context).bytes();
    double cache = new ContextMemory(shape, context, flags).cacheBytes();
    // The attention mask is held twice, in 32-bit numbers.
    double masks = 8.0 * batch * batch;
    return new MemoryDemand(
        files - onDisk + drafting.weightBytes(),
        (long) (cache + checkpoints + masks) + drafting.cacheBytes(context),
        table - onDisk + checkpoints,
        context,
        batch);
  }

  static long fileBytes(Model model) {
    return model.files().stream().mapToLong(ModelFile::size).sum();
  }

  static Optional<String> lazyMode(List<String> flags) {
    return Flags.value(flags, "-lzm", "--lazy-mode");
  }

  /**
   * Returns the context length. For a model that reads whole inputs, the default gives each slot
   * room for one input.
   */
  private static long context(Model model, LlamaSettings settings) {
    ModelShape shape = new ModelShape(model.config());
    List<String> flags = settings.flags();
    long usual =
        readsWholeInputs(shape, flags)
            ? Math.min(USUAL_WHOLE_INPUT, longest(shape)) * Slots.of(flags).shares()
            : Math.min(USUAL_CONTEXT, longest(shape));
    long unset = Flags.askForWholeContext(flags) ? longest(shape) : usual;
    return settings.context().map(Integer::longValue).orElse(unset);
  }

  /** Returns how much of these nodes' memory a model may use. */
  static long room(List<Long> memories) {
    return memories.stream()
        .mapToLong(bytes -> Math.max(0, (long) (bytes * SHARE) - OVERHEAD))
        .sum();
  }

  /**
   * Returns the memory to reserve on each node when several models are placed. The part that only
   * the head holds is counted on every node.
   */
  public long bytesPerNode(int nodes) {
    return (weightBytes + cacheBytes - headBytes) / nodes + headBytes + OVERHEAD;
  }

  /**
   * Returns the memory that the head has left for layers. Negative if the head-only part does not
   * fit.
   */
  long leftOnHead(List<Long> memories) {
    return room(memories.subList(0, 1)) - headBytes;
  }

  /** Returns the fewest nodes, starting with the head, that have enough memory. */
  OptionalInt fewestNodes(List<Long> memories) {
    return IntStream.rangeClosed(1, memories.size())
        .filter(count -> leftOnHead(memories) >= 0)
        .filter(count -> cacheBytes <= room(memories.subList(0, count)) - weightBytes)
        .findFirst();
  }

  String inWords() {
    return "%s for weights and %s for a context of %d tokens"
        .formatted(Space.inWords(weightBytes), Space.inWords(cacheBytes), context);
  }

  private static long longest(ModelShape shape) {
    return shape.longestContext() > 0 ? shape.longestContext() : USUAL_CONTEXT;
  }

  /**
   * Whether the model must read each input in one piece. A decoder that pools only its last token
   * can read in pieces. A chat model that gets a pooling type only from the flags keeps its context
   * and batch size, since it may also chat.
   */
  private static boolean readsWholeInputs(ModelShape shape, List<String> flags) {
    return shape.isEncoder()
        || (shape.pooling().isPresent()
            && ModelTask.pooling(shape, flags).orElse("").matches("mean|cls"));
  }
}
