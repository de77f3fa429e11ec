package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The commits to which branches and tags were resolved. They are stored on the head, so the hub is
 * asked only once.
 */
public final class ModelPins {
  private static final String FOLDER = ".local/state/strixup/models";

  private ModelPins() {}

  public static Optional<Model> read(Node head, ModelSource source) {
    return NodeFiles.USER.read(head, path(source)).flatMap(Json::object).map(ModelPins::parse);
  }

  /**
   * Returns the pinned commit for a subject's versions. A pin is never replaced, so a run does not
   * need to pin it again.
   */
  public static Map<String, String> versions(Node node, ModelSource source) {
    return Optional.of(node)
        .filter(Node::isHead)
        .flatMap(head -> read(head, source))
        .map(model -> Map.of(source.key() + " " + model.id(), model.commit()))
        .orElse(Map.of());
  }

  public static Change save(ModelSource source, Model model) {
    String text = JsonWriter.string(fields(model)) + "\n";
    return Change.of(
            (source.isDraft() ? "Pin the draft " : "Pin ") + model.id(),
            NodeFiles.USER.write(path(source), "644", text))
        .withDiff(
            "+ commit %s, %s of weights"
                .formatted(
                    model.commit(), Space.inWords(source.format().weightBytes(model.files()))));
  }

  public static Removal removal(Node head, Removal.Depth depth) {
    boolean due = depth == Removal.Depth.PURGE && head.probe(Command.of("test", "-e", FOLDER)).ok();
    return Removal.of(
        due
            ? List.of(Change.of("Forget the pinned commits", Command.of("rm", "-rf", "--", FOLDER)))
            : List.of());
  }

  /** Returns the fields that a pin stores for a model. A draft has its own pin. */
  public static Map<String, Object> fields(Model model) {
    List<Map<String, Object>> files =
        model.files().stream()
            .<Map<String, Object>>map(
                file ->
                    new TreeMap<>(
                        Map.of("name", file.name(), "size", file.size(), "digest", file.digest())))
            .toList();
    Map<String, Object> pin =
        Map.of(
            "id", model.id(), "commit", model.commit(), "files", files, "config", model.config());
    return new TreeMap<>(pin);
  }

  public static Model parse(JsonObject pin) {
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

  /** Returns a key that differs between sources that may resolve to different files. */
  public static String key(ModelSource source) {
    List<String> key = new ArrayList<>(List.of(source.hub(), source.id(), source.revision()));
    key.addAll(source.format().variant());
    return Digest.ofInputs(key);
  }

  private static String path(ModelSource source) {
    return "%s/%s.json".formatted(FOLDER, key(source));
  }
}
