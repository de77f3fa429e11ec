package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;

/** Checks that a node's disk has room for the model files that it does not have yet. */
public record CacheSpace(Node node, HubCache cache, List<Model> models) {
  /** The facts that a step uses for {@link #problemWithImage}. */
  public static final String IMAGE_STORE = "toolbox.store";

  public static final String IMAGE_BYTES = "toolbox.bytes-to-pull";

  private static final long SPARE = Space.GIB;

  /** Checks the space for the models alone. */
  public Optional<Problem> problem() {
    return problem("", 0);
  }

  /**
   * Checks the space for the models, and for the image if it must still be pulled to the same disk.
   */
  public Optional<Problem> problemWithImage(Inspection<?> inspection) {
    return problem(
        inspection.findFact(node, IMAGE_STORE).orElse("."),
        inspection.findFact(node, IMAGE_BYTES).map(Long::parseLong).orElse(0L));
  }

  private Optional<Problem> problem(String imageStore, long imageBytes) {
    long weights = 0;
    String folder = cache.folder();
    for (Model model : models) {
      long missing = CachedFiles.of(node, cache, model).missingBytes(model.files());
      if (missing > 0 && !(node.isHead() && canLink(model))) {
        // The model's own folder may be a link to another disk.
        folder = weights == 0 ? cache.repository(model.id()) : folder;
        weights += missing;
      }
    }
    if (weights == 0) {
      return Optional.empty();
    }
    boolean shared =
        imageBytes > 0 && Space.mount(node, folder).equals(Space.mount(node, imageStore));
    long needed = weights + (shared ? imageBytes : 0) + SPARE;
    long free = Space.free(node, folder);
    if (free >= needed) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            "The disk of %s is too full for the model%s"
                .formatted(node.name(), shared ? " and the image" : ""),
            "%s has %s free, and needs %s for the model%s and %s to spare"
                .formatted(
                    cache.folder(),
                    Space.inWords(free),
                    Space.inWords(weights),
                    shared ? ", " + Space.inWords(imageBytes) + " for the image" : "",
                    Space.inWords(SPARE)),
            "Free some space, or set HF_HUB_CACHE in /etc/environment to a folder on a larger disk.\n"
                + Space.remedy(node, folder, needed - free)));
  }

  // A folder on the same file system as the cache is imported with hard links.
  private boolean canLink(Model model) {
    if (!model.isFolder()) {
      return false;
    }
    // Any part of the cache's path may be a link to another disk, or not there yet.
    Command stat = Command.of("stat", "--dereference", "--format=%m %u", model.id());
    for (String path = cache.folder(); !path.isEmpty(); path = path.replaceFirst("/?[^/]*$", "")) {
      stat = stat.with(path);
    }
    List<String> mounts = node.probe(stat.with(".")).stdout().lines().toList();
    return mounts.size() > 1 && mounts.get(0).equals(mounts.get(1));
  }
}
