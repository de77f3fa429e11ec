package dev.strixup.containers;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Space;
import java.util.Optional;

/**
 * An image as its registry serves it. The head keeps this form for the other nodes, because the
 * digest is that of the packed layers, and podman's store has only the unpacked ones.
 */
public record PackedImage(String name) {
  /**
   * A link in the home folder. It points to a folder beside podman's store, which has one folder
   * for each image.
   */
  public static final String ALL = ".local/state/strixup/packed-images";

  public String folder() {
    return ALL + "/" + name.substring(name.lastIndexOf(':') + 1);
  }

  public boolean isOn(Node node) {
    return exists(node, folder() + "/manifest.json");
  }

  /** podman and skopeo show no bytes to a log, so the layers are measured as they arrive. */
  public static Finding arriving(Node node, String doing, long total) {
    long done =
        node.probe(Command.script(PackedImage.class, "pulled.sh"))
            .stdout()
            .lines()
            .filter(size -> size.matches("\\d{1,15}"))
            .mapToLong(Long::parseLong)
            .sum();
    // A nearly empty folder means that the job has just started or is finishing.
    if (done < 100_000 || total == 0) {
      return Finding.waiting(doing);
    }
    return done >= total
        ? Finding.waiting("Unpacking the image")
        : Finding.waiting(
                "%s: %s of %s".formatted(doing, Space.inWords(done), Space.inWords(total)))
            .atBytes(done, total);
  }

  public static Optional<Change> deleteAll(Node node) {
    Command delete = Command.script(PackedImage.class, "delete-packed.sh", ALL);
    return exists(node, ALL)
        ? Optional.of(Change.of("Delete the packed images", delete))
        : Optional.empty();
  }

  private static boolean exists(Node node, String path) {
    return node.probe(Command.of("test", "-e", path)).ok();
  }
}
