package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A model at one commit.
 *
 * @param files the files that the engine needs
 * @param config the model's shape, as the engine has read it; empty until then
 * @param draft the second model that its server loads, to draft tokens for this one
 */
public record Model(
    String id, String commit, List<ModelFile> files, JsonObject config, Optional<Model> draft) {
  public Model(String id, String commit, List<ModelFile> files, JsonObject config) {
    this(id, commit, files, config, Optional.empty());
  }

  public Model(String id, String commit, List<ModelFile> files) {
    this(id, commit, files, new JsonObject());
  }

  public Model withConfig(JsonObject read) {
    return new Model(id, commit, files, read, draft);
  }

  public Model withDraft(Optional<Model> other) {
    return new Model(id, commit, files, config, other);
  }

  /** The files of this model and of its draft, by snapshot. A file that both use is listed once. */
  public List<Model> snapshots() {
    if (draft.filter(other -> other.id.equals(id) && other.commit.equals(commit)).isEmpty()) {
      return Stream.concat(Stream.of(this), draft.stream()).toList();
    }
    Stream<ModelFile> both = Stream.concat(files.stream(), draft.orElseThrow().files.stream());
    return List.of(new Model(id, commit, both.distinct().toList()));
  }

  /** Whether the model is the user's own files. Its id is then their folder on the head. */
  public boolean isFolder() {
    return id.startsWith("/");
  }

  static boolean isCommit(String text) {
    return text.matches("[0-9a-f]{40}");
  }
}
