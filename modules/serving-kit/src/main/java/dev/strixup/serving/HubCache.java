package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A folder in the layout of the Hugging Face client's cache. */
public record HubCache(String folder) {
  /** The default cache, relative to the home folder. */
  public static final HubCache DEFAULT = new HubCache(".cache/huggingface/hub");

  /** Where a container finds its node's cache. */
  public static final HubCache IN_CONTAINER = new HubCache("/root/" + DEFAULT.folder());

  /**
   * Returns the cache that was chosen for a node. The calling step must declare that it uses {@link
   * Container#CACHE}.
   */
  public static HubCache of(Inspection<?> inspection, Node node) {
    return inspection.findFact(node, Container.CACHE).map(HubCache::new).orElse(DEFAULT);
  }

  public String repository(String id) {
    return folder + "/" + name(id);
  }

  public String snapshot(Model model) {
    return repository(model.id()) + "/snapshots/" + model.commit();
  }

  String locks(String id) {
    return folder + "/.locks/" + name(id);
  }

  /**
   * Returns the commit that this cache's ref records for the revision, or the revision itself if
   * there is no such ref.
   */
  public String resolve(Node node, ModelSource source) {
    String ref = repository(source.id()) + "/refs/" + source.revision();
    String commit = node.probe(Command.of("cat", "--", ref)).text();
    return Model.isCommit(commit) ? commit : source.revision();
  }

  /**
   * Returns the model at its revision, if this cache knows the revision's commit and has all of its
   * files.
   */
  public Optional<Model> find(Node node, ModelSource source) {
    String commit = resolve(node, source);
    return wholeSnapshots(node, source).stream()
        .filter(model -> model.commit().equals(commit))
        .findFirst();
  }

  List<Model> wholeSnapshots(Node node, ModelSource source) {
    Map<String, List<ModelFile>> byCommit = new TreeMap<>();
    for (ModelFile file : FolderListing.of(node, repository(source.id()) + "/snapshots").files()) {
      String[] parts = file.name().split("/", 2);
      if (parts.length == 2) {
        byCommit
            .computeIfAbsent(parts[0], commit -> new ArrayList<>())
            .add(new ModelFile(parts[1], file.size(), file.digest()));
      }
    }
    return byCommit.entrySet().stream()
        .map(each -> new Model(source.id(), each.getKey(), source.choose(each.getValue())))
        .filter(model -> source.format().isWhole(model.files()))
        .toList();
  }

  static String name(String id) {
    String name = id.startsWith("/") ? "strixup-folder/" + Digest.ofInputs(List.of(id)) : id;
    return "models--" + name.replace("/", "--");
  }
}
