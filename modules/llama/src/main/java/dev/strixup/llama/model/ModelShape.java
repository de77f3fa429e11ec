package dev.strixup.llama.model;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A model's properties, read from the headers of its GGUF files. A missing number is 0. */
public record ModelShape(JsonObject header) {
  private static final String HAS_CLASSIFIER = "tensors.has_classifier";
  private static final String TABLE_BYTES = "tensors.table_bytes";

  private static final Map<Long, String> POOLING =
      Map.of(1L, "mean", 2L, "cls", 3L, "last", 4L, "rank");

  /** Combines the keys of the first part with what the tensors of all parts show. */
  static ModelShape of(List<GgufHeader> parts) {
    JsonObject header = parts.get(0).shape();
    List<Tensor> tensors = parts.stream().flatMap(part -> part.tensors().stream()).toList();
    if (parts.stream().allMatch(GgufHeader::isComplete)) {
      header.put(
          HAS_CLASSIFIER,
          tensors.stream().anyMatch(each -> each.name().matches("cls(\\.output)?\\.weight")));
    }
    tensors.stream()
        .filter(each -> each.name().equals("per_layer_token_embd.weight"))
        .forEach(table -> header.put(TABLE_BYTES, table.bytes()));
    return new ModelShape(header);
  }

  /**
   * Whether the tensor tables are needed to determine the model's task or the size of its n-gram
   * table.
   */
  boolean dependsOnTensors() {
    return (isEncoder() && pooling().isEmpty())
        || header.keySet().stream().anyMatch(key -> key.matches("(ple|engram)\\..*"));
  }

  public int layers() {
    return (int) Math.max(0, Math.min(GgufHeader.MOST_LAYERS, header.getLong("block_count")));
  }

  /**
   * Returns the architecture's name. Empty if the name is invalid, or if the model was pinned by an
   * earlier release that did not store it.
   */
  public Optional<String> architecture() {
    return Optional.ofNullable(header.getString(GgufHeader.ARCHITECTURE))
        .filter(name -> name.matches("[\\w.-]{1,64}"));
  }

  /** Whether it has layers for multi-token prediction. */
  public boolean hasMtpHead() {
    return mtpLayers() > 0;
  }

  long mtpLayers() {
    return Math.min(header.getLong("nextn_predict_layers"), layers());
  }

  long width() {
    return header.getLong("embedding_length");
  }

  /** Returns the number of tokens in the vocabulary. Earlier releases did not store it. */
  long vocabulary() {
    return header.getLong(GgufHeader.TOKENS, header.getLong("vocab_size"));
  }

  long longestContext() {
    return header.getLong("context_length");
  }

  /** Whether it reads its whole input at once, like BERT. It then keeps no cache. */
  boolean isEncoder() {
    return header.getLong("attention.causal", 1) == 0
        || architecture().orElse("").matches(".*bert.*|gemma-embedding.*|t5encoder");
  }

  /** Returns how the model combines all tokens into one result, as a value of {@code --pooling}. */
  public Optional<String> pooling() {
    return Optional.ofNullable(POOLING.get(header.getLong("pooling_type")));
  }

  /** Empty if the table of tensors was not read. */
  Optional<Boolean> hasClassifier() {
    return header.get(HAS_CLASSIFIER) instanceof Boolean has ? Optional.of(has) : Optional.empty();
  }

  boolean hasLabels() {
    return header.getLong("classifier.output_labels") > 0;
  }

  /**
   * Returns the size of the per-layer or n-gram embedding table, which llama.cpp keeps in the
   * head's RAM. If its tensor was not read, the usual 4.5 bits per value are assumed.
   */
  long tableBytes() {
    long rows =
        header.get("ple.head_vocab_sizes") instanceof JsonArray sizes
            ? IntStream.range(0, sizes.size()).mapToLong(sizes::getLong).sum()
            : 0;
    long values = rows * header.getLong("embedding_length_per_layer_input");
    return Math.max(0, header.getLong(TABLE_BYTES, values / 32 * 18));
  }

  /** Returns a layer's value for a key that holds either one number or one number per layer. */
  long ofLayer(String key, int layer, long otherwise) {
    return header.get(key) instanceof JsonArray each
        ? each.getLong(layer)
        : header.getLong(key, otherwise);
  }
}
