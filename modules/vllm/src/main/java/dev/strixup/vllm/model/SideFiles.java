package dev.strixup.vllm.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import java.util.List;
import java.util.Map;

/**
 * Values from the small files next to {@code config.json}. They are stored in the model's
 * configuration, and therefore in its pin. Pins made by earlier releases lack them.
 */
record SideFiles(JsonObject kept) {
  static final String TOKENIZER = "tokenizer_config.json";

  private static final String SENTENCES = "sentence_bert_config.json";
  private static final String KEY = "strixup.side-files";

  /**
   * The largest file to read, since a command's output is limited. Larger files are left to vLLM.
   */
  private static final long LONGEST = 2 << 20;

  private static final Map<String, List<String>> WANTED =
      Map.of(
          TOKENIZER, List.of("auto_map", "tokenizer_class", "model_max_length"),
          SENTENCES, List.of("max_seq_length"));

  static SideFiles of(JsonObject config) {
    return new SideFiles(config.getObject(KEY, new JsonObject()));
  }

  static boolean wereRead(Model model) {
    return model.config().has(KEY);
  }

  /** Returns the names of the side files among a model's files. */
  static List<String> among(List<ModelFile> files) {
    return files.stream()
        .filter(file -> WANTED.containsKey(file.name()) && file.size() <= LONGEST)
        .map(ModelFile::name)
        .toList();
  }

  /**
   * Returns the configuration with the relevant values of the side files added. The files' contents
   * are keyed by file name.
   */
  static JsonObject added(JsonObject config, Map<String, String> texts) {
    JsonObject kept = new JsonObject();
    texts.forEach(
        (name, text) -> {
          JsonObject file = TransformersFormat.parseConfig(text).orElseGet(JsonObject::new);
          file.keySet().retainAll(WANTED.getOrDefault(name, List.of()));
          kept.put(name, file);
        });
    JsonObject whole = new JsonObject(config);
    whole.put(KEY, kept);
    return whole;
  }

  JsonObject tokenizer() {
    return kept.getObject(TOKENIZER, new JsonObject());
  }

  /** The longest input that sentence-transformers gives the model, or 0. */
  long sentenceLimit() {
    return kept.getObject(SENTENCES, new JsonObject()).getLong("max_seq_length");
  }
}
