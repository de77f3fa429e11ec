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
 * @param section where the file has these settings, for the messages that name them
 * @param id a repository on the hub, or the path of a folder on the head
 * @param isDraft whether it is the setting {@code draft}, and not {@code model}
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

  /** The key that names it in its section. */
  public String key() {
    return isDraft ? "draft" : "model";
  }

  /** The same with the section, for messages. */
  public String setting() {
    return section + "." + key();
  }

  /** Another model on the same hub, as it is now. */
  public ModelSource other(String otherId) {
    return new ModelSource(section, otherId, "main", hub, token, format);
  }

  public boolean isFolder() {
    return id.startsWith("/") || id.startsWith("~");
  }

  /** The same, with the home folder of the head's SSH user in place of a tilde. */
  public ModelSource on(Node head) {
    if (!id.startsWith("~")) {
      return this;
    }
    String home = head.read(Command.of("printenv", "HOME")).strip().replaceFirst("/+$", "");
    return new ModelSource(section, home + id.substring(1), revision, hub, token, format, isDraft);
  }

  /** The token's value; empty if the file names none. */
  public String revealToken(Inspection<?> inspection) {
    return token
        .map(secret -> HeaderSecret.reveal(inspection, secret, section + ".hf-token"))
        .orElse("");
  }

  /** The names that {@link #choose} lets pass have only their spaces to be escaped. */
  public String fileUrl(String commit, String name) {
    return page() + "/resolve/" + commit + "/" + name.replace(" ", "%20");
  }

  public String page() {
    return hub + "/" + id;
  }

  /** What the engine needs of a repository's files, by name. */
  public List<ModelFile> choose(List<ModelFile> all) {
    return format.choose(all.stream().filter(ModelFile::hasSafeName).toList()).stream()
        .sorted(Comparator.comparing(ModelFile::name))
        .toList();
  }
}
