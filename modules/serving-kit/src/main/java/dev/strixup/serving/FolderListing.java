package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Digest;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files under a folder of a node, with links followed. */
public record FolderListing(SortedMap<String, Entry> entries) {
  private static final Pattern LINE = Pattern.compile("(\\d{1,18}) (\\S+) (.+)");

  public record Entry(long size, String modified) {}

  public static FolderListing of(Node node, String folder) {
    return list(node, Command.of("find", "-L", folder));
  }

  /** Lists a folder without its subfolders. */
  public static FolderListing shallow(Node node, String folder) {
    return list(node, Command.of("find", "-L", folder, "-maxdepth", "1"));
  }

  private static FolderListing list(Node node, Command find) {
    return parse(node.probe(find.with("-type", "f", "-printf", "%s %T@ %P\\n")).stdout());
  }

  static FolderListing parse(String output) {
    SortedMap<String, Entry> entries = new TreeMap<>();
    output
        .lines()
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .forEach(
            line ->
                entries.put(
                    line.group(3), new Entry(Long.parseLong(line.group(1)), line.group(2))));
    return new FolderListing(entries);
  }

  public List<ModelFile> files() {
    return entries.entrySet().stream()
        .map(entry -> new ModelFile(entry.getKey(), entry.getValue().size(), ModelFile.NO_DIGEST))
        .toList();
  }

  /** Returns a file's size, or -1 if the file is not listed. */
  long size(String path) {
    Entry entry = entries.get(path);
    return entry == null ? -1 : entry.size();
  }

  /**
   * Returns a digest that changes when the name, size or modification time of any of these files
   * changes.
   */
  public String fingerprint(List<ModelFile> files) {
    return Digest.ofInputs(
        files.stream()
            .flatMap(
                file ->
                    Stream.of(
                        file.name(),
                        "" + file.size(),
                        Objects.requireNonNull(entries.get(file.name())).modified()))
            .toList());
  }
}
