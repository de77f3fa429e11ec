package dev.strixup.serving.service;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.containers.UserService;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The head's record of the {@link ServerInputs} that were last applied.
 *
 * @param source identifies the settings from which the model was resolved
 * @param files the {@link NamedFiles#listing} of the flags
 * @param secretsDigest empty without {@code secret-env}
 */
record AppliedInputs(String source, Model model, List<String> files, String secretsDigest) {
  private static final String FILE = "applied.json";

  static Optional<AppliedInputs> read(Node head, UserService unit) {
    return NodeFiles.USER
        .read(head, unit.folder() + "/" + FILE)
        .flatMap(Json::object)
        .filter(found -> !Json.list(found, "files", String.class).isEmpty())
        .map(
            found ->
                new AppliedInputs(
                    found.getString("source", ""),
                    ModelPins.parse(found.getObject("model", new JsonObject()))
                        .withDraft(
                            Optional.ofNullable(found.getObject("draft")).map(ModelPins::parse)),
                    Json.list(found, "files", String.class),
                    found.getString("secrets", "")));
  }

  /** Returns the inputs of a server whose model strixup knows only by name. */
  static AppliedInputs withoutFiles(String model, Optional<String> secrets) {
    return new AppliedInputs("", new Model(model, "", List.of()), List.of(""), digest(secrets));
  }

  static String digest(Optional<String> secrets) {
    return secrets.map(text -> Digest.ofInputs(List.of(text))).orElse("");
  }

  static Problem notApplied(String input) {
    return new Problem(
        "A change to " + input + " is not applied yet",
        "",
        "Run `strixup apply` once the change is complete.");
  }

  /**
   * The file is as private as the secrets, because a weak secret could be guessed from its digest.
   */
  ManagedFile file(UserService unit) {
    Map<String, Object> fields =
        new TreeMap<>(
            Map.of(
                "source",
                source,
                "model",
                ModelPins.fields(model),
                "files",
                files,
                "secrets",
                secretsDigest));
    model.draft().ifPresent(draft -> fields.put("draft", ModelPins.fields(draft)));
    return unit.file(FILE, JsonWriter.string(fields) + "\n").asSecret();
  }
}
