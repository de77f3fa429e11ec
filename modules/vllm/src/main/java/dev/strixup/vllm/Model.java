package dev.strixup.vllm;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A model at one commit: the files that vLLM needs, and its {@code config.json}. */
record Model(String id, String commit, List<ModelFile> files, JsonObject config) {
  /** The fact that the model is known and fits; about the head. */
  static final String COMMIT = "vllm.commit";

  static final String CACHE = ".cache/huggingface/hub";
  static final String PINS = ".local/state/strixup/models";

  /** The model that {@link CheckModel} has settled on. */
  static Model of(Inspection<VllmSettings> inspection) {
    return known(inspection.head(), inspection.settings())
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "The model's pin is gone from the head", "", "Run `strixup apply`.")));
  }

  /** A folder as it is now, or a hub's model as it was pinned. */
  static Optional<Model> known(Node head, VllmSettings settings) {
    if (settings.isFolder()) {
      return Optional.of(inFolder(head, settings.model()));
    }
    return NodeFiles.USER.read(head, pinPath(settings)).flatMap(Json::object).map(Model::fromPin);
  }

  /** The model's folder in the Hugging Face cache, from the home folder. */
  static String repository(String id) {
    String name = id.startsWith("/") ? "strixup-folder/" + Digest.ofInputs(List.of(id)) : id;
    return CACHE + "/models--" + name.replace("/", "--");
  }

  static String snapshot(String id, String commit) {
    return repository(id) + "/snapshots/" + commit;
  }

  String snapshot() {
    return snapshot(id, commit);
  }

  long weightBytes() {
    return ModelFile.weightBytes(files);
  }

  Command pin(VllmSettings settings) {
    List<Map<String, Object>> entries =
        files.stream()
            .<Map<String, Object>>map(
                file ->
                    new TreeMap<>(
                        Map.of("name", file.name(), "size", file.size(), "digest", file.digest())))
            .toList();
    String text =
        JsonWriter.string(
            new TreeMap<>(Map.of("id", id, "commit", commit, "files", entries, "config", config)));
    return NodeFiles.USER.write(pinPath(settings), "644", text + "\n");
  }

  /** A whole model in a folder of a node, under a commit given from outside. */
  static Optional<Model> read(Node node, String id, String commit, String folder) {
    List<ModelFile> files = ModelFile.needed(Listing.of(node, folder).files());
    return readConfig(node, folder)
        .filter(config -> ModelFile.hasAllWeights(files))
        .map(config -> new Model(id, commit, files, config));
  }

  static Optional<JsonObject> readConfig(Node node, String folder) {
    return NodeFiles.USER.read(node, folder + "/config.json").flatMap(Model::parseConfig);
  }

  /** Python writes infinities, which JSON does not have. */
  static Optional<JsonObject> parseConfig(String text) {
    return Json.object(text.replaceAll("(?<=[\\s:,\\[])(-?Infinity|NaN)(?=\\s*[,\\]}])", "null"));
  }

  private static Model inFolder(Node head, String folder) {
    Listing listing = Listing.of(head, folder);
    String commit = listing.fingerprint(ModelFile.needed(listing.files()));
    return read(head, folder, commit, folder)
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        folder + " on the head does not hold a whole model",
                        "It has " + listing.files().size() + " readable file(s)",
                        "Name a folder with config.json and all its .safetensors files.")));
  }

  private static Model fromPin(JsonObject pin) {
    return new Model(
        pin.getString("id", ""),
        pin.getString("commit", ""),
        Json.list(pin, "files", JsonObject.class).stream()
            .map(
                file ->
                    new ModelFile(
                        file.getString("name"), file.getLong("size"), file.getString("digest")))
            .toList(),
        pin.getObject("config", new JsonObject()));
  }

  private static String pinPath(VllmSettings settings) {
    return PINS
        + "/"
        + Digest.ofInputs(List.of(settings.hub(), settings.model(), settings.revision()))
        + ".json";
  }
}
