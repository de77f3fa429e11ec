package dev.strixup.serving;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The caches from which a node has served models, the latest first. The list is saved once a cache
 * other than the default is used, so that runs and {@code down} do not depend on the login
 * environment.
 */
public record UsedCaches(String home, List<HubCache> all) {
  private static final String PATH = ".local/state/strixup/model-caches";

  public static UsedCaches of(Node node) {
    String home = node.read(Command.of("printenv", "HOME")).strip().replaceFirst("/+$", "");
    Stream<String> saved = node.probe(Command.of("cat", PATH)).stdout().lines();
    return new UsedCaches(
        home,
        Stream.concat(saved, Stream.of(home + "/" + HubCache.DEFAULT.folder()))
            .filter(folder -> folder.startsWith("/"))
            .distinct()
            .map(HubCache::new)
            .toList());
  }

  public HubCache latest() {
    return all.get(0);
  }

  /** Returns the change that records a cache as the latest, if one is needed. */
  static Optional<Change> note(Node node, HubCache cache) {
    if (cache.equals(HubCache.DEFAULT)) {
      return Optional.empty();
    }
    UsedCaches used = of(node);
    if (used.latest().equals(cache)) {
      return Optional.empty();
    }
    String text =
        Stream.concat(Stream.of(cache), used.all.stream())
            .distinct()
            .map(each -> each.folder() + "\n")
            .collect(Collectors.joining());
    return Optional.of(
        Change.of("Use the cache " + cache.folder(), NodeFiles.USER.write(PATH, "644", text)));
  }

  /** Deletes the list, and reports the caches that remain. */
  static Removal purge(Node node) {
    UsedCaches used = of(node);
    return new Removal(
        exists(node, PATH)
            ? List.of(Change.of("Forget which caches were used", NodeFiles.USER.delete(PATH)))
            : List.of(),
        used.all.stream()
            .map(HubCache::folder)
            .filter(folder -> exists(node, folder))
            .map(folder -> folder.replaceFirst("^" + Pattern.quote(used.home + "/"), "~/"))
            .map(folder -> "the weights in " + folder)
            .toList());
  }

  private static boolean exists(Node node, String path) {
    return node.probe(Command.of("test", "-e", path)).ok();
  }
}
