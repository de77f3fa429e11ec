package dev.strixup.runtime.cluster;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The exact versions that a cluster's settings resolve to on each node, such as an image digest or
 * a kernel.
 */
public record Versions(@JsonValue Map<String, Map<String, String>> byNode) {
  public static final Versions NONE = new Versions(Map.of());

  /** One version of one thing on one node. */
  public record Entry(String node, String name, String version) {}

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Versions(Map<String, Map<String, String>> byNode) {
    this.byNode = new TreeMap<>();
    byNode.forEach((node, versions) -> this.byNode.put(node, new TreeMap<>(versions)));
    this.byNode.values().removeIf(Map::isEmpty);
  }

  /** If two entries have the same node and name, the later one wins. */
  public static Versions of(Stream<Entry> entries) {
    Map<String, Map<String, String>> byNode = new TreeMap<>();
    entries.forEachOrdered(
        entry ->
            byNode
                .computeIfAbsent(entry.node(), node -> new TreeMap<>())
                .put(entry.name(), entry.version()));
    return new Versions(byNode);
  }

  public Optional<String> of(String node, String name) {
    return Optional.ofNullable(byNode.getOrDefault(node, Map.of()).get(name));
  }

  public Stream<Entry> entries() {
    return byNode.entrySet().stream()
        .flatMap(
            node ->
                node.getValue().entrySet().stream()
                    .map(each -> new Entry(node.getKey(), each.getKey(), each.getValue())));
  }

  /** Returns a copy with some of the nodes renamed. */
  public Versions renamed(Map<String, String> nodes) {
    return of(
        entries().map(it -> new Entry(nodes.getOrDefault(it.node, it.node), it.name, it.version)));
  }

  public boolean isEmpty() {
    return byNode.isEmpty();
  }

  public Versions overlaidWith(Versions other) {
    return of(Stream.concat(entries(), other.entries()));
  }

  /** Returns the entries that are missing from {@code other} or have a different version there. */
  public Versions without(Versions other) {
    return of(entries().filter(Predicate.not(other::has)));
  }

  /**
   * Describes each change from {@code before} to these versions. A change that several nodes share
   * is listed once.
   */
  public List<String> movesFrom(Versions before) {
    return without(before)
        .entries()
        .map(
            it ->
                "%s: %s%s"
                    .formatted(
                        it.name(),
                        before.of(it.node(), it.name()).map(old -> brief(old) + " -> ").orElse(""),
                        brief(it.version())))
        .distinct()
        .toList();
  }

  private static String brief(String version) {
    return version.replaceFirst("([0-9a-f]{12})[0-9a-f]{28,}", "$1");
  }

  private boolean has(Entry entry) {
    return of(entry.node(), entry.name()).equals(Optional.of(entry.version()));
  }
}
