package dev.strixup.serving;

import static java.util.stream.Collectors.toSet;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The models in the caches that a node has served from, whichever engine fetched them. Files that
 * the node's services use are kept, even if the controller's records do not list them.
 *
 * @param sources the model, and its draft if it has one
 * @param model resolves a source to its model, if the head knows it
 * @param arguments the settings that may name files, such as the model's path and the flags
 */
public record WeightStorage(
    Inspection<?> inspection,
    ServerNames names,
    List<ModelSource> sources,
    Function<ModelSource, Optional<Model>> model,
    List<String> arguments)
    implements Storage {
  /** The prefix of a need that contains paths, which each node resolves for itself. */
  private static final String ARGUMENT = "weights named in ";

  private static final Pattern LINE =
      Pattern.compile("(\\S+) (\\d{1,9}) (\\d{1,18}) (models--[^/]+)/([^\\t]+)\\t(.*)");

  @Override
  public Set<String> needs() {
    Stream<String> named =
        arguments.stream().filter(word -> word.contains("/")).map(word -> ARGUMENT + word);
    return Stream.concat(sources.stream().flatMap(this::cachedFiles), named).collect(toSet());
  }

  @Override
  public List<Item> items(Set<String> needed) {
    Node node = inspection.node();
    boolean arriving = Transfer.underWay(names, node);
    List<HubCache> caches = UsedCaches.of(node).all();
    List<CachedRepository> repositories =
        caches.stream().flatMap(cache -> repositories(node, cache).stream()).toList();
    if (repositories.isEmpty()) {
      return List.of();
    }
    FilesInUse inUse = FilesInUse.on(node, inspection.head(), caches, paths(needed));
    return repositories.stream()
        .flatMap(repository -> repository.items(needed, inUse, arriving).stream())
        .map(item -> inUse.known() || item.use() != Use.UNUSED ? item : keptInDoubt(item))
        .toList();
  }

  /** If the model is not known yet, its whole repository counts as needed. */
  private Stream<String> cachedFiles(ModelSource source) {
    Optional<Model> known = model.apply(source);
    if (known.isEmpty()) {
      return Stream.of(HubCache.name(source.on(inspection.head()).id()));
    }
    String snapshot = HubCache.name(known.get().id()) + "/snapshots/" + known.get().commit() + "/";
    return known.get().files().stream().map(file -> snapshot + file.name());
  }

  // A needed file of the cache may itself be a link into another repository.
  private static List<String> paths(Set<String> needed) {
    return needed.stream()
        .filter(need -> need.startsWith(ARGUMENT) || need.startsWith("models--"))
        .map(
            need ->
                need.startsWith(ARGUMENT)
                    ? need.substring(ARGUMENT.length())
                    : HubCache.IN_CONTAINER.folder() + "/" + need)
        .toList();
  }

  private static Item keptInDoubt(Item item) {
    String name = item.name() + " (kept, because the node could not tell what is in use)";
    return Item.kept(item.kind(), name, item.bytes(), Use.NEEDED);
  }

  private static List<CachedRepository> repositories(Node node, HubCache cache) {
    Output listing =
        node.probe(
            Command.of("find", "-H", cache.folder(), "-path", "*/models--*", "!", "-type", "d")
                .with("-printf", "%D:%i %n %s %P\\t%l\\0"));
    Map<String, NavigableMap<String, CachedRepository.Entry>> byName = new TreeMap<>();
    for (String text : listing.stdout().split("\0", -1)) {
      Matcher line = LINE.matcher(text);
      if (line.matches()) {
        byName
            .computeIfAbsent(line.group(4), name -> new TreeMap<>())
            .put(
                line.group(5),
                new CachedRepository.Entry(
                    line.group(1),
                    Long.parseLong(line.group(3)),
                    !line.group(2).equals("1"),
                    line.group(6)));
      }
    }
    List<CachedRepository> repositories = new ArrayList<>();
    byName.forEach(
        (name, entries) -> {
          // An incomplete listing may omit a link to a blob that then seems unused.
          boolean whole =
              listing.exitCode() <= 1
                  && !listing.stdout().contains(Output.CUT)
                  && !listing.stderr().contains(name);
          repositories.add(CachedRepository.of(node, cache.folder() + "/" + name, entries, whole));
        });
    return repositories;
  }
}
