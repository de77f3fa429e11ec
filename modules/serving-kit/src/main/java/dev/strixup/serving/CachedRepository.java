package dev.strixup.serving;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Storage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One model's folder in a cache: snapshots of links, and the blobs that they share.
 *
 * @param entries the files and links, by path relative to the folder
 * @param fetched the paths that strixup fetched, and so may delete
 */
record CachedRepository(String folder, NavigableMap<String, Entry> entries, Set<String> fetched) {
  private static final Pattern GGUF = Pattern.compile(".*/(.+?)(-\\d{5}-of-\\d{5})?\\.gguf");

  /**
   * A file or a link.
   *
   * @param inode the device and inode, in the format of {@link FilesInUse}
   * @param hardLinked whether the content has another hard link, so that deleting this one frees no
   *     space
   * @param target empty unless it is a symbolic link
   */
  record Entry(String inode, long size, boolean hardLinked, String target) {}

  private record Group(String name, Storage.Use use) {}

  /**
   * Reads which entries strixup may delete. strixup fetches by commit, which writes no ref. A ref
   * therefore shows that the user has also asked for that snapshot, so the snapshot is kept.
   */
  static CachedRepository of(
      Node node, String folder, NavigableMap<String, Entry> entries, boolean whole) {
    Set<String> fetched = new TreeSet<>();
    if (whole && entries.containsKey(FetchedFiles.NAME)) {
      fetched.addAll(new FetchedFiles(folder).read(node));
      for (String ref : under("refs/", entries)) {
        String commit = node.read(Command.of("cat", "--", folder + "/" + ref)).strip();
        fetched.removeIf(path -> path.startsWith("snapshots/" + commit + "/"));
      }
    }
    return new CachedRepository(folder, entries, fetched);
  }

  /**
   * Groups the entries into storage items. {@code arriving} says whether a transfer may be writing
   * to the partial files.
   */
  List<Storage.Item> items(Set<String> needed, FilesInUse inUse, boolean arriving) {
    Set<String> used = used(inUse);
    Map<Group, List<String>> groups = new LinkedHashMap<>();
    Set<String> spokenFor = new HashSet<>();
    for (String path : under("snapshots/", entries)) {
      Storage.Use use =
          isNeeded(path, needed) || used.contains(path)
              ? Storage.Use.NEEDED
              : fetched.contains(path) ? Storage.Use.UNUSED : Storage.Use.USERS;
      groups.computeIfAbsent(new Group(label(path), use), key -> new ArrayList<>()).add(path);
      if (use != Storage.Use.UNUSED) {
        spokenFor.add(content(path));
      }
    }
    for (String path : under("partial/", entries)) {
      String file = PartialFiles.fileOf(path);
      boolean wanted =
          arriving
              || used.contains(file)
              || isNeeded(file.replaceFirst("^partial", "snapshots"), needed);
      Group group =
          new Group(label(file) + ", in part", wanted ? Storage.Use.NEEDED : Storage.Use.UNUSED);
      groups.computeIfAbsent(group, key -> new ArrayList<>()).add(path);
    }
    List<Storage.Item> items = new ArrayList<>();
    groups.forEach((group, paths) -> items.add(item(group, paths, spokenFor)));
    return items;
  }

  private Storage.Item item(Group group, List<String> paths, Set<String> spokenFor) {
    List<String> contents =
        paths.stream().map(this::content).distinct().filter(entries::containsKey).toList();
    if (group.use() != Storage.Use.UNUSED) {
      long bytes = contents.stream().mapToLong(this::bytes).sum();
      return Storage.Item.kept(Storage.Kind.WEIGHTS, group.name(), bytes, group.use());
    }
    List<String> own =
        contents.stream()
            .filter(path -> fetched.contains(path) || paths.contains(path))
            .filter(path -> !spokenFor.contains(path))
            .toList();
    spokenFor.addAll(own);
    long bytes =
        own.stream().filter(path -> !entry(path).hardLinked()).mapToLong(this::bytes).sum();
    // The links are deleted last, so that an interrupted deletion can be found and finished.
    List<String> doomed = Stream.concat(own.stream(), paths.stream()).distinct().toList();
    return new Storage.Item(
        Storage.Kind.WEIGHTS,
        group.name(),
        bytes,
        Storage.Use.UNUSED,
        shell -> new FetchedFiles(folder).delete(shell, doomed));
  }

  /** The holes in a partial file take no space. */
  private long bytes(String path) {
    return PartialFiles.arrived(path, entry(path).size(), entries);
  }

  /**
   * Returns the entries in use. If a blob is used directly, every link to it also counts as in use.
   */
  private Set<String> used(FilesInUse inUse) {
    Set<String> used = new HashSet<>(entries.keySet());
    used.removeIf(path -> !inUse.inodes().contains(entry(path).inode()));
    List<String> links = under("snapshots/", entries);
    Set<String> usedDirectly = new HashSet<>(used);
    links.stream().filter(used::contains).map(this::content).forEach(usedDirectly::remove);
    links.stream().filter(link -> usedDirectly.contains(content(link))).forEach(used::add);
    return used;
  }

  private boolean isNeeded(String path, Set<String> needed) {
    return needed.contains(name()) || needed.contains(name() + "/" + path);
  }

  /** Returns the blob that a link points to, or the path itself if it is not such a link. */
  private String content(String path) {
    return entry(path).target().contains("blobs/")
        ? entry(path).target().replaceFirst(".*blobs/", "blobs/")
        : path;
  }

  /**
   * Returns the model's name as a cluster file would write it, with the commit if the cache has
   * several.
   */
  private String label(String path) {
    String id = name().substring("models--".length()).replace("--", "/");
    Matcher gguf = GGUF.matcher(path);
    String base = id.replaceFirst(".*/", "").replaceFirst("(?i)-GGUF$", "");
    String label =
        gguf.matches()
            ? id + ":" + gguf.group(1).replaceFirst("(?i)^" + Pattern.quote(base) + "[-._]", "")
            : id;
    boolean several =
        under("snapshots/", entries).stream()
            .anyMatch(other -> !commit(other).equals(commit(path)));
    return several ? "%s@%.7s".formatted(label, commit(path)) : label;
  }

  private static String commit(String path) {
    return path.split("/", -1)[1];
  }

  private String name() {
    return folder.substring(folder.lastIndexOf('/') + 1);
  }

  private Entry entry(String path) {
    return requireNonNull(entries.get(path));
  }

  private static List<String> under(String prefix, NavigableMap<String, Entry> entries) {
    return entries.keySet().stream().filter(path -> path.startsWith(prefix)).toList();
  }
}
