package dev.strixup.llama.model;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import dev.strixup.llama.settings.Flags;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Estimates the memory that llama.cpp allocates for a context, from the type of each layer. */
final class ContextMemory {
  /** The size in bytes of 32 cached values, by cache type. */
  private static final Map<String, Integer> BLOCK_BYTES =
      Map.of("f32", 128, "q8_0", 34, "q5_1", 24, "q5_0", 22, "q4_1", 20, "q4_0", 18, "iq4_nl", 18);

  /** A sliding window's cache has room for one extra batch. */
  private static final int BATCH = 512;

  private final ModelShape shape;
  private final JsonObject header;
  private final long context;
  private final Slots slots;
  private final double keyBytes;
  private final double valueBytes;
  private final long window;

  ContextMemory(ModelShape shape, long context, List<String> flags) {
    this.shape = shape;
    this.context = context;
    header = shape.header();
    slots = Slots.of(flags);
    keyBytes = elementBytes(flags, "-ctk", "--cache-type-k");
    valueBytes = elementBytes(flags, "-ctv", "--cache-type-v");
    // llama.cpp ignores the window that Phi's headers give.
    boolean full =
        Flags.options(flags).contains("--swa-full")
            || shape.architecture().orElse("").startsWith("phi");
    window = full ? 0 : header.getLong("attention.sliding_window");
  }

  /**
   * Returns the size of the KV cache and the recurrent states. Sliding-window layers are counted at
   * the full context unless the header identifies them, so the estimate may be too high.
   */
  long cacheBytes() {
    return sum(
        layer -> {
          if (isCompressed()) {
            return recentKeyBytes(window > 0 ? window + BATCH : context) + compressedBytes(layer);
          }
          if (isRecurrent(layer)) {
            return stateBytes(layer);
          }
          long tokens = slides(layer) ? window * slots.count() + BATCH : context;
          return tokenBytes(layer) * Math.min(tokens, context);
        });
  }

  /**
   * Returns the total size of one checkpoint in every slot. A checkpoint copies what cannot be
   * rolled back: sliding windows and recurrent states.
   */
  long checkpointBytes() {
    boolean anyMaySlide = window > 0 && window < context && !hasPattern();
    return sum(
        layer -> {
          if (isCompressed()) {
            return recentKeyBytes(window);
          }
          if (isRecurrent(layer)) {
            return stateBytes(layer);
          }
          return slides(layer) || anyMaySlide
              ? tokenBytes(layer) * Math.min(window * slots.count(), context)
              : 0;
        });
  }

  /**
   * Returns the cache size of the multi-token prediction layers, which come last and use full
   * attention.
   */
  long mtpCacheBytes() {
    return shape.hasMtpHead()
        ? (long) (shape.mtpLayers() * tokenBytes(shape.layers() - 1) * context)
        : 0;
  }

  /** Returns the size of the recurrent states of all slots. */
  long stateBytes() {
    return sum(layer -> !isCompressed() && isRecurrent(layer) ? stateBytes(layer) : 0);
  }

  private long sum(IntToDoubleFunction ofLayer) {
    long own = shape.layers() - header.getLong("attention.shared_kv_layers");
    int layers = shape.isEncoder() ? 0 : (int) Math.max(0, Math.min(own, shape.layers()));
    return (long) Math.max(0, IntStream.range(0, layers).mapToDouble(ofLayer).sum());
  }

  /**
   * Detects DeepSeek V4's compressed attention. Qwen's hybrid models also have compression ratios,
   * but use them only to compress an index.
   */
  private boolean isCompressed() {
    return header.has("attention.compress_ratios") && header.has("attention.sliding_window");
  }

  private double recentKeyBytes(long tokens) {
    return slots.count() * tokens * header.getLong("attention.key_length") * keyBytes;
  }

  /**
   * Returns the size of a layer's compressed cache. It holds only keys, one for each group of
   * tokens, and the slots never share it.
   */
  private double compressedBytes(int layer) {
    long ratio = shape.ofLayer("attention.compress_ratios", layer, 0);
    boolean borrows =
        header.get("attention.kv_source_layers") instanceof JsonArray sources
            && IntStream.range(0, sources.size()).noneMatch(each -> sources.getInt(each) == layer);
    if (ratio <= 0 || borrows) {
      return 0;
    }
    long width = header.getLong("attention.key_length") + (ratio <= 4 ? indexWidth() : 0);
    return width * keyBytes * context / slots.shares() * slots.count() / ratio;
  }

  private boolean isRecurrent(int layer) {
    long interval = Math.max(1, header.getLong("full_attention_interval"));
    return header.has("attention.recurrent_layers")
        ? shape.ofLayer("attention.recurrent_layers", layer, 0) != 0
        : (layer + 1) % interval != 0 || keyHeads(layer) == 0;
  }

  /**
   * Returns the size of a layer's recurrent state for all slots, at 32 bits per value. A header
   * describes only one kind of state, so the terms for the other kinds are 0.
   */
  private double stateBytes(int layer) {
    long width = header.getLong("embedding_length");
    long delta = header.getLong("kda.head_dim");
    long values =
        header.getLong("ssm.state_size") * header.getLong("ssm.inner_size")
            + delta * delta * shape.ofLayer("attention.head_count", layer, 0)
            + width * (header.getLong("wkv.head_size") + header.getLong("shortconv.l_cache"));
    return 4.0 * values * slots.count();
  }

  private boolean hasPattern() {
    return header.get("attention.sliding_window_pattern") instanceof JsonArray;
  }

  private boolean slides(int layer) {
    return window > 0 && isWindowLayer(layer);
  }

  private boolean isWindowLayer(int layer) {
    return hasPattern() && shape.ofLayer("attention.sliding_window_pattern", layer, 0) != 0;
  }

  private double tokenBytes(int layer) {
    long latent = header.getLong("attention.kv_lora_rank");
    if (latent > 0) {
      return (latent + header.getLong("rope.dimension_count") + indexWidth()) * keyBytes;
    }
    return keyHeads(layer) * (width("key", layer) * keyBytes + width("value", layer) * valueBytes)
        + indexWidth() * keyBytes;
  }

  private long keyHeads(int layer) {
    long heads = shape.ofLayer("attention.head_count", layer, 0);
    return shape.ofLayer("attention.head_count_kv", layer, heads);
  }

  private long width(String kind, int layer) {
    long heads = shape.ofLayer("attention.head_count", layer, 0);
    String key = "attention." + kind + "_length";
    long usual = header.getLong(key, heads > 0 ? header.getLong("embedding_length") / heads : 0);
    return isWindowLayer(layer) ? header.getLong(key + "_swa", usual) : usual;
  }

  private long indexWidth() {
    return header.getLong("attention.indexer.key_length");
  }

  private static double elementBytes(List<String> flags, String... option) {
    return Flags.value(flags, option).map(BLOCK_BYTES::get).orElse(64) / 32.0;
  }
}
