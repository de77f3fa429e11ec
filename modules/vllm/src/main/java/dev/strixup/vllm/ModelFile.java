package dev.strixup.vllm;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One file of a model.
 *
 * @param digest its name among the cache's blobs, or {@link #NO_DIGEST}
 */
record ModelFile(String name, long size, String digest) {
  static final String NO_DIGEST = "-";

  private static final Pattern SAFE = Pattern.compile("\\w[\\w .+=,@()-]*(/\\w[\\w .+=,@()-]*)*");
  private static final Pattern DESCRIPTION =
      Pattern.compile(
          "(?!(original|metal|onnx|openvino|coreml)/).*\\.(json|txt|model|py|jinja|tiktoken|yaml)");
  private static final Pattern SHARD = Pattern.compile("(.*)-\\d+-of-(\\d{1,9})\\.\\w+");

  // Many repositories hold the same weights in several forms; the first form found is taken.
  private static final List<String> FORMS =
      List.of(
          "(?!consolidated)[^/]*\\.safetensors", "[^/]*\\.safetensors", "pytorch_model[^/]*\\.bin");

  boolean isWeights() {
    return name.endsWith(".safetensors") || name.endsWith(".bin");
  }

  /** What vLLM needs of a repository's files. */
  static List<ModelFile> needed(List<ModelFile> all) {
    String form =
        FORMS.stream()
            .filter(pattern -> all.stream().anyMatch(file -> file.name.matches(pattern)))
            .findFirst()
            .orElse("");
    return all.stream()
        .filter(file -> SAFE.matcher(file.name).matches())
        .filter(file -> file.name.matches(form) || DESCRIPTION.matcher(file.name).matches())
        .sorted(Comparator.comparing(ModelFile::name))
        .toList();
  }

  static long weightBytes(List<ModelFile> files) {
    return files.stream().filter(ModelFile::isWeights).mapToLong(ModelFile::size).sum();
  }

  /** Whether there are weights, and as many shards as their names promise. */
  static boolean hasAllWeights(List<ModelFile> files) {
    List<ModelFile> weights = files.stream().filter(ModelFile::isWeights).toList();
    return !weights.isEmpty()
        && weights.stream()
            .map(file -> SHARD.matcher(file.name))
            .filter(Matcher::matches)
            .allMatch(shard -> Integer.parseInt(shard.group(2)) <= weights.size());
  }
}
