package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import java.util.List;

/** An engine's choice among the files of a repository. */
public interface ModelFormat {
  /** The files that the engine reads. */
  List<ModelFile> choose(List<ModelFile> all);

  boolean isWeights(ModelFile file);

  /** Whether the chosen files are a model, with no part missing. */
  boolean isWhole(List<ModelFile> chosen);

  /**
   * Fails if the repository has no files that the engine can use.
   *
   * @throws StepFailure with a remedy that says what to write instead
   */
  void requireModel(ModelSource source, List<ModelFile> all);

  /**
   * Reads the parts of a model's shape that the engine needs from the hub.
   *
   * @throws StepFailure if the file that describes the model is damaged
   */
  JsonObject describe(Hub hub, Model model) throws HubRefusal;

  /** Reads the parts of a model's shape that the engine needs from a folder on a node. */
  JsonObject describe(Node node, String folder, Model model);

  /**
   * Distinguishes this choice of files from others in the same repository. Each variant has its own
   * pin.
   */
  default List<String> variant() {
    return List.of();
  }

  default List<ModelFile> weights(List<ModelFile> files) {
    return files.stream().filter(this::isWeights).toList();
  }

  default long weightBytes(List<ModelFile> files) {
    return weights(files).stream().mapToLong(ModelFile::size).sum();
  }
}
