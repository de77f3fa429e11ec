package dev.strixup.vllm.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * A model's dimensions, read from its {@code config.json}. A missing value is 0.
 *
 * @param cachedLayers the number of layers whose KV cache grows with the context
 * @param latentWidth the width of a compressed KV cache, of which every rank holds a full copy
 */
public record ModelShape(
    long heads,
    long kvHeads,
    long headWidth,
    long cachedLayers,
    long latentWidth,
    long longestContext) {
  private static final int BYTES_PER_VALUE = 2;

  public static ModelShape of(JsonObject whole) {
    JsonObject config = whole.getObject("text_config", whole);
    long heads = first(config, "num_attention_heads", "n_head", "n_heads", "num_heads");
    long kvHeads = first(config, "num_key_value_heads", "num_kv_heads");
    long headWidth = first(config, "head_dim");
    long width = first(config, "hidden_size", "n_embd", "d_model");
    long latent = first(config, "kv_lora_rank");
    List<String> kinds = Json.list(config, "layer_types", String.class);
    long layers =
        kinds.isEmpty()
            ? first(config, "num_hidden_layers", "n_layer", "n_layers", "num_layers")
            : kinds.stream().filter("full_attention"::equals).count();
    return new ModelShape(
        heads,
        kvHeads > 0 ? kvHeads : heads,
        headWidth > 0 || heads == 0 ? headWidth : width / heads,
        isEncoder(whole) ? 0 : layers,
        latent > 0 ? latent + first(config, "qk_rope_head_dim") : 0,
        inputLimit(whole)
            .orElse(
                first(
                    config,
                    "max_position_embeddings",
                    "n_positions",
                    "max_seq_len",
                    "seq_length")));
  }

  /** Whether it has MLA or DeepSeek V4's compressed attention, which need backends of their own. */
  public static boolean hasLatentAttention(JsonObject whole) {
    return Stream.of("text_config", "llm_config", "language_config")
        .map(key -> whole.getObject(key, whole))
        .anyMatch(each -> each.getLong("kv_lora_rank") > 0 || each.get("compress_ratios") != null);
  }

  /** How many layers it has for multi-token prediction, by the keys that vLLM reads for that. */
  static long mtpLayers(JsonObject whole) {
    return Stream.of(
            whole, whole.getObject("text_config", whole), whole.getObject("mtp_config", whole))
        .mapToLong(
            each ->
                first(each, "num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules"))
        .max()
        .orElse(0);
  }

  static long vocabulary(JsonObject whole) {
    return whole.getObject("text_config", whole).getLong("vocab_size");
  }

  /** A model like BERT reads its whole input at once, and keeps no cache. */
  static boolean isEncoder(JsonObject whole) {
    return whole.getString("model_type", "").matches(".*bert.*|mpnet|gte|new");
  }

  /**
   * The limit that vLLM takes from the side files of an embedding or reranking model. It is often
   * lower than the configuration's: 256 of 512 for all-MiniLM, and 512 of 514 for RoBERTa.
   */
  private static OptionalLong inputLimit(JsonObject whole) {
    SideFiles side = SideFiles.of(whole);
    if (side.sentenceLimit() > 0) {
      return OptionalLong.of(side.sentenceLimit());
    }
    // A tokenizer without a limit gives 1e30.
    double tokens = side.tokenizer().getDouble("model_max_length");
    boolean applies =
        whole.getString("position_embedding_type", "").equals("absolute")
            && tokens >= 1
            && tokens < whole.getLong("max_position_embeddings");
    return applies ? OptionalLong.of((long) tokens) : OptionalLong.empty();
  }

  /**
   * Returns the longest context that any vLLM release allows. Releases differ in when they apply
   * RoPE scaling.
   */
  static long contextLimit(JsonObject whole) {
    OptionalLong input = inputLimit(whole);
    if (input.isPresent()) {
      return Math.max(input.getAsLong(), whole.getLong("model_max_length"));
    }
    JsonObject config = whole.getObject("text_config", whole);
    JsonObject rope =
        config.getObject("rope_scaling", config.getObject("rope_parameters", new JsonObject()));
    long plain = of(whole).longestContext();
    double scaled =
        rope.getLong("original_max_position_embeddings", plain) * rope.getDouble("factor", 1);
    return plain == 0
        ? 0
        : Math.max(Math.max(plain, (long) scaled), config.getLong("model_max_length"));
  }

  /**
   * Whether the heads divide among this many ranks. Key-value heads are replicated if there are
   * fewer of them than ranks.
   */
  public boolean splits(int ways) {
    return heads % ways == 0 && (kvHeads % ways == 0 || ways % kvHeads == 0);
  }

  /** One rank's KV cache for one request of the given length. */
  public long cacheBytes(long context, RankLayout layout) {
    return (long) ((double) layerCacheBytes(context, layout) * cachedLayers / layout.pipeline());
  }

  long layerCacheBytes(long context, RankLayout layout) {
    double values =
        latentWidth > 0 ? latentWidth : 2.0 * Math.max(1, kvHeads / layout.tensor()) * headWidth;
    return (long) (values * BYTES_PER_VALUE * context);
  }

  private static long first(JsonObject config, String... keys) {
    return Stream.of(keys)
        .mapToLong(config::getLong)
        .filter(value -> value > 0)
        .findFirst()
        .orElse(0);
  }
}
