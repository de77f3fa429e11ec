package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Secret;
import dev.strixup.toolkit.HeaderSecret;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The model that a cluster file asks for.
 *
 * @param section the cluster file's section that has these settings, for use in messages
 * @param id a repository on the hub, or the path of a folder on the head
 * @param isDraft whether the model comes from the setting {@code draft} rather than {@code model}
 */
public record ModelSource(
    String section,
    String id,
    String revision,
    String hub,
    Optional<Secret> token,
    ModelFormat format,
    boolean isDraft) {

  public ModelSource(
      String section,
      String id,
      String revision,
      String hub,
      Optional<Secret> token,
      ModelFormat format) {
    this(section, id, revision, hub, token, format, false);
  }

  /** Returns the setting's key within its section. */
  public String key() {
    return isDraft ? "draft" : "model";
  }

  /** Returns the setting's full name, including the section, for messages. */
  public String setting() {
    return section + "." + key();
  }

  /** Returns the source of another model on the same hub, at {@code main}. */
  public ModelSource other(String otherId) {
    return new ModelSource(section, otherId, "main", hub, token, format);
  }

  public boolean isFolder() {
    return id.startsWith("/") || id.startsWith("~");
  }

  /**
   * Returns this source with a leading tilde expanded to the home folder of the head's SSH user.
   */
  public ModelSource on(Node head) {
    if (!id.startsWith("~")) {
      return this;
    }
    String home = head.read(Command.of("printenv", "HOME")).strip().replaceFirst("/+$", "");
    return new ModelSource(section, home + id.substring(1), revision, hub, token, format, isDraft);
  }

  /** Returns the token's value, or an empty string if the cluster file names no token. */
  public String revealToken(Inspection<?> inspection) {
    return token
        .map(secret -> HeaderSecret.reveal(inspection, secret, section + ".hf-token"))
        .orElse("");
  }

  /** Escapes only spaces, because the names that {@link #choose} accepts need no other escaping. */
  public String fileUrl(String commit, String name) {
    return page() + "/resolve/" + commit + "/" + name.replace(" ", "%20");
  }

  public String page() {
    return hub + "/" + id;
  }

  /** Returns the files of a repository that the engine needs, sorted by name. */
  public List<ModelFile> choose(List<ModelFile> all) {
    return format.choose(all.stream().filter(ModelFile::hasSafeName).toList()).stream()
        .sorted(Comparator.comparing(ModelFile::name))
        .toList();
  }
}
