package dev.strixup.serving;

import dev.strixup.api.Node;
import java.util.List;

/** How much of a model one node's cache holds. */
public record CachedFiles(Model model, FolderListing repository) {
  public static CachedFiles of(Node node, HubCache cache, Model model) {
    return new CachedFiles(model, FolderListing.of(node, cache.repository(model.id())));
  }

  public boolean hasAll(List<ModelFile> files) {
    return files.stream().allMatch(this::has);
  }

  /** Whether the file is there, but is not of the listed size. */
  public boolean hasOtherSize(ModelFile file) {
    return !has(file) && repository.size("snapshots/" + model.commit() + "/" + file.name()) >= 0;
  }

  /**
   * Returns the bytes still to be transferred. Blobs from other revisions and the received parts of
   * partial files count as present.
   */
  public long missingBytes(List<ModelFile> files) {
    return files.stream()
        .filter(file -> !has(file) && repository.size("blobs/" + file.digest()) != file.size())
        .mapToLong(this::bytesToCome)
        .sum();
  }

  /** Returns the bytes that the file's partial copy still lacks. */
  long bytesToCome(ModelFile file) {
    String path = "partial/" + model.commit() + "/" + file.name();
    long arrived = PartialFiles.arrived(path, repository.size(path), repository.entries());
    return Math.max(0, file.size() - arrived);
  }

  private boolean has(ModelFile file) {
    return repository.size("snapshots/" + model.commit() + "/" + file.name()) == file.size();
  }
}
