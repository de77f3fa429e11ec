package dev.strixup.toolbox;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Shell;
import dev.strixup.containers.ImageSource;
import dev.strixup.toolkit.NodeFiles;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Lists the images that strixup has pulled, because the store also holds the user's images. */
final class PulledImages {
  private static final String PATH = ".local/state/strixup/pulled-images";

  private PulledImages() {}

  static Set<String> read(Node node) {
    return new TreeSet<>(NodeFiles.USER.read(node, PATH).orElse("").lines().toList());
  }

  /** Explains why nodes lack the image: they never had it, or something removed it. */
  static Problem missing(List<Node> nodes, String image) {
    String names = nodes.stream().map(Node::name).collect(joining(", "));
    return nodes.stream().allMatch(node -> hasHad(node, image))
        ? new Problem(
            "The image is gone from " + names,
            image,
            "Run `strixup apply`, which brings it back. A clean-up such as `podman system prune"
                + " --all` removes the image while its service is stopped.")
        : new Problem("The cluster's image is not on " + names, image, "Run `strixup apply`.");
  }

  /** An image is listed before its pull, which a reboot may interrupt. */
  private static boolean hasHad(Node node, String image) {
    return read(node).contains(image) && !ImageSource.ANY_JOB.isUnfinished(node);
  }

  /** Wraps a pull so that it first adds the image to the list. */
  static Change notedBefore(Change pull, String image) {
    Change.Action action =
        shell -> {
          Set<String> images = read(shell);
          images.add(image);
          write(shell, images);
          pull.action().apply(shell);
        };
    return new Change(pull.summary(), pull.diff(), pull.kind(), action);
  }

  /**
   * Deletes without force, so podman refuses if a container has been created from the image
   * meanwhile.
   */
  static void delete(Shell shell, List<String> names) {
    shell.run(
        Command.of("podman", "rmi", "--no-prune").with(names).withTimeout(Duration.ofMinutes(30)));
    Set<String> rest = read(shell);
    names.forEach(rest::remove);
    write(shell, rest);
  }

  /**
   * Deletes the list. A purge keeps it while any listed image remains, so that prune can delete
   * that image.
   */
  static Optional<Change> forget(Node node) {
    return NodeFiles.USER
        .read(node, PATH)
        .map(text -> Change.of("Forget which images were pulled", NodeFiles.USER.delete(PATH)));
  }

  private static void write(Shell shell, Set<String> images) {
    String text = images.stream().map(image -> image + "\n").collect(joining());
    shell.run(
        text.isEmpty() ? NodeFiles.USER.delete(PATH) : NodeFiles.USER.write(PATH, "644", text));
  }
}
