package dev.strixup.toolkit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.strixup.api.Change;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/** A file whose whole content a step owns. */
public record ManagedFile(NodeFiles files, String path, String text, String mode, boolean secret) {
  /** A file that root owns and everyone may read. */
  public static ManagedFile system(String path, String text) {
    return new ManagedFile(NodeFiles.ROOT, path, text, "644", false);
  }

  /** A file that the SSH user owns. A relative path starts at the home folder. */
  public static ManagedFile user(String path, String text) {
    return new ManagedFile(NodeFiles.USER, path, text, "644", false);
  }

  public ManagedFile executable() {
    return new ManagedFile(files, path, text, "755", secret);
  }

  /** Makes the file readable only by its owner, and hides its content from diffs. */
  public ManagedFile asSecret() {
    return new ManagedFile(files, path, text, "600", true);
  }

  /** The change that would write the file, unless it is already correct. */
  public Optional<Change> drift(Node node) {
    return drift(node, Diff::of);
  }

  /** Like {@link #drift(Node)}, but {@code compare} makes the diff from the old and new text. */
  public Optional<Change> drift(Node node, BinaryOperator<String> compare) {
    Optional<NodeFiles.Content> found = files.stat(node, path);
    if (found.equals(Optional.of(new NodeFiles.Content(mode, text)))) {
      return Optional.empty();
    }
    return Optional.of(
        Change.of("Write " + shown(), files.write(path, mode, text))
            .withDiff(diff(found, compare)));
  }

  /**
   * Returns the files that may need to be written. This runs one command for all the user's files
   * and one for all of root's, whereas {@link #drift} runs one per file.
   */
  public static List<ManagedFile> suspect(Node node, List<ManagedFile> all) {
    Set<String> found = new HashSet<>();
    all.stream()
        .collect(groupingBy(ManagedFile::files, mapping(ManagedFile::path, toList())))
        .forEach((owner, paths) -> found.addAll(owner.fingerprints(node, paths)));
    return all.stream()
        .filter(
            file ->
                !(found.contains(file.mode + " " + file.path)
                    && found.contains(Digest.sha256(file.text) + "  " + file.path)))
        .toList();
  }

  /** Deletes the file if it is as the step wrote it. An edited file is kept and reported. */
  public Removal removal(Node node) {
    Optional<String> found = files.read(node, path);
    if (found.isEmpty()) {
      return Removal.of(List.of());
    }
    return found.get().equals(text)
        ? Removal.of(List.of(Change.of("Delete " + shown(), files.delete(path))))
        : Removal.of(List.of()).leaving(shown() + ", which is not as strixup would write it");
  }

  @Override
  public String toString() {
    return shown();
  }

  private String diff(Optional<NodeFiles.Content> found, BinaryOperator<String> compare) {
    if (found.isPresent() && found.get().text().equals(text)) {
      return Diff.of("mode " + found.get().mode(), "mode " + mode);
    }
    return secret ? "" : compare.apply(found.map(NodeFiles.Content::text).orElse(""), text);
  }

  private String shown() {
    return path.startsWith("/") ? path : "~/" + path;
  }
}
