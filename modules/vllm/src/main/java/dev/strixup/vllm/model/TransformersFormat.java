package dev.strixup.vllm.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.Hub;
import dev.strixup.serving.HubRefusal;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelFormat;
import dev.strixup.serving.ModelSource;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The layout that vLLM reads: a {@code config.json}, a tokenizer, and weights beside them. */
public final class TransformersFormat implements ModelFormat {
  static final TransformersFormat INSTANCE = new TransformersFormat();
  static final String CONFIG = "config.json";

  private static final Pattern DESCRIPTION =
      Pattern.compile(
          "(?!(original|metal|onnx|openvino|coreml)/).*\\.(json|txt|model|py|jinja|tiktoken|yaml)");
  private static final Pattern SHARD = Pattern.compile("(.*)-\\d+-of-(\\d{1,9})\\.\\w+");

  // Many repositories hold the same weights in several forms; the first form found is taken.
  private static final List<String> FORMS =
      List.of(
          "(?!consolidated)[^/]*\\.safetensors", "[^/]*\\.safetensors", "pytorch_model[^/]*\\.bin");

  /** A layer that sentence-transformers adds after the pooling. */
  private static final String DENSE = "\\d+_Dense[^/]*/";

  private TransformersFormat() {}

  @Override
  public List<ModelFile> choose(List<ModelFile> all) {
    String form = firstFound(FORMS, all);
    String dense =
        firstFound(List.of(DENSE + "model\\.safetensors", DENSE + "pytorch_model\\.bin"), all);
    return all.stream()
        .filter(
            file ->
                file.name().matches(form + "|" + dense)
                    || DESCRIPTION.matcher(file.name()).matches())
        .toList();
  }

  private static String firstFound(List<String> patterns, List<ModelFile> all) {
    return patterns.stream()
        .filter(pattern -> all.stream().anyMatch(file -> file.name().matches(pattern)))
        .findFirst()
        .orElse("");
  }

  @Override
  public boolean isWeights(ModelFile file) {
    return file.name().endsWith(".safetensors") || file.name().endsWith(".bin");
  }

  @Override
  public boolean isWhole(List<ModelFile> chosen) {
    List<ModelFile> weights = weights(chosen);
    return isModel(chosen)
        && weights.stream()
            .map(file -> SHARD.matcher(file.name()))
            .filter(Matcher::matches)
            .allMatch(shard -> Integer.parseInt(shard.group(2)) <= weights.size());
  }

  @Override
  public void requireModel(ModelSource source, List<ModelFile> all) {
    if (isModel(choose(all))) {
      return;
    }
    boolean gguf = all.stream().anyMatch(file -> file.name().endsWith(".gguf"));
    throw new StepFailure(
        gguf
            ? new Problem(
                source.id() + " holds GGUF files, which llama.cpp serves and vLLM does not",
                source.page(),
                "In place of the vllm section, write:\nllama:\n  model: " + source.id())
            : new Problem(
                source.id() + " has no config.json with .safetensors or PyTorch weights beside it",
                source.page(),
                "Choose a model in the Transformers layout."));
  }

  @Override
  public JsonObject describe(Hub hub, Model model) throws HubRefusal {
    JsonObject config = requireConfig(model, hub.read(model.commit(), CONFIG));
    Map<String, String> texts = new TreeMap<>();
    for (String name : SideFiles.among(model.files())) {
      texts.put(name, hub.read(model.commit(), name));
    }
    return SideFiles.added(config, texts);
  }

  @Override
  public JsonObject describe(Node node, String folder, Model model) {
    JsonObject config = requireConfig(model, read(node, folder, CONFIG));
    return withSideFiles(node, folder, config, SideFiles.among(model.files()));
  }

  static JsonObject withSideFiles(Node node, String folder, JsonObject config, List<String> names) {
    Map<String, String> texts = new TreeMap<>();
    names.forEach(name -> texts.put(name, read(node, folder, name)));
    return SideFiles.added(config, texts);
  }

  private static String read(Node node, String folder, String name) {
    return node.read(Command.of("cat", "--", folder + "/" + name));
  }

  private static JsonObject requireConfig(Model model, String config) {
    return parseConfig(config)
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "The config.json of " + model.id() + " is not JSON",
                        config.substring(0, Math.min(300, config.length())),
                        "Choose another vllm.revision.")));
  }

  /** Does not count the shards, because a repository may number them in any way. */
  private boolean isModel(List<ModelFile> chosen) {
    return weightBytes(chosen) > 0 && chosen.stream().anyMatch(file -> file.name().equals(CONFIG));
  }

  static Optional<JsonObject> readConfig(Node node, String folder) {
    return NodeFiles.USER
        .read(node, folder + "/" + CONFIG)
        .flatMap(TransformersFormat::parseConfig);
  }

  /** Python writes infinities, which JSON does not have. */
  public static Optional<JsonObject> parseConfig(String text) {
    return Json.object(text.replaceAll("(?<=[\\s:,\\[])(-?Infinity|NaN)(?=\\s*[,\\]}])", "null"));
  }
}
