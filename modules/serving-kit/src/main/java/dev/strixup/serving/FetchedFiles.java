package dev.strixup.serving;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Shell;
import dev.strixup.toolkit.NodeFiles;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The list of files that strixup has added to one repository of a cache. The user's own tools write
 * to the same cache. The list is stored in the repository's folder, so deleting the folder also
 * deletes the list.
 */
record FetchedFiles(String repository) {
  static final String NAME = "strixup-fetched";

  /** Returns the listed paths, relative to the repository's folder. */
  Set<String> read(Node node) {
    return new TreeSet<>(NodeFiles.USER.read(node, path()).orElse("").lines().toList());
  }

  /** Wraps a change so that it first adds the model's missing files to this list. */
  Change notedBefore(Change fetch, Model model) {
    Change.Action action =
        shell -> {
          FolderListing present = FolderListing.of(shell, repository);
          Set<String> paths = read(shell);
          model.files().stream()
              .flatMap(
                  file ->
                      Stream.of(
                          "snapshots/" + model.commit() + "/" + file.name(),
                          "blobs/" + file.digest()))
              .filter(
                  path -> present.size(path) < 0 && !path.equals("blobs/" + ModelFile.NO_DIGEST))
              .forEach(paths::add);
          write(shell, paths);
          fetch.action().apply(shell);
        };
    return new Change(fetch.summary(), fetch.diff(), fetch.kind(), action);
  }

  /** Deletes the files in the given order, and the folders that this empties. */
  void delete(Shell shell, List<String> paths) {
    List<String> files = paths.stream().map(path -> repository + "/" + path).toList();
    shell.run(Command.of("rm", "-f", "--").with(files).withTimeout(Duration.ofMinutes(30)));
    Set<String> rest = read(shell);
    paths.forEach(rest::remove);
    write(shell, rest);
    shell.attempt(Command.of("find", repository, "-type", "d", "-empty", "-delete"));
  }

  private void write(Shell shell, Set<String> paths) {
    shell.run(
        paths.isEmpty()
            ? NodeFiles.USER.delete(path())
            : NodeFiles.USER.write(path(), "644", String.join("\n", paths) + "\n"));
  }

  private String path() {
    return repository + "/" + NAME;
  }
}
