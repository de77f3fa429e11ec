package dev.strixup.runtime.record;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.state.States;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates a state from the record to this controller's node names, addresses and paths. The
 * record is data from a node, so a node or a secret that is not {@link Known} stays unusable.
 *
 * @param identified the cluster file's nodes, by the login that each reports as its own in the
 *     record
 * @param silent the file's nodes that did not answer
 */
record Localiser(
    Known known,
    Map<String, Cluster.Member> identified,
    Set<Cluster.Member> silent,
    Map<String, ModuleContents> modules) {

  States states(States recorded) {
    Map<String, String> names =
        recorded.lastApplied().map(last -> names(last.cluster())).orElse(Map.of());
    return recorded.map(this::state, skipped -> skipped.renamed(names));
  }

  /**
   * Translates one state. Prefers the cluster file's folder for relative paths, and replaces
   * unknown secret references with those of the cluster file.
   */
  Cluster state(Cluster recorded) {
    Cluster file = known.file();
    Map<String, Object> substituted = new TreeMap<>(recorded.sections());
    substituted.replaceAll(
        (module, section) -> withReferences(section, file.sections().get(module)));
    Cluster plain = state(recorded, file.folder(), recorded.sections());
    return Stream.of(
            plain,
            state(recorded, recorded.folder(), recorded.sections()),
            state(recorded, file.folder(), substituted))
        .filter(state -> known.secrets().containsAll(new StoredCluster(state).secrets(modules)))
        .findFirst()
        .orElse(plain);
  }

  private Cluster state(Cluster recorded, String folder, Map<String, Object> sections) {
    return new Cluster(
            known.file().name(),
            folder,
            recorded.nodes(),
            sections,
            recorded.waived(),
            recorded.steps(),
            recorded.required(),
            recorded.versions().renamed(names(recorded)),
            known.secrets(),
            recorded.placement(),
            null)
        .renamed(recorded.nodes().stream().map(this::node).toList());
  }

  private Map<String, String> names(Cluster recorded) {
    Map<String, String> names = new HashMap<>();
    recorded.nodes().forEach(node -> names.put(node.name(), node(node).name()));
    return names;
  }

  private Cluster.Member node(Cluster.Member recorded) {
    String typed = recorded.endpoint().destination();
    return Stream.of(
            Stream.ofNullable(identified.get(recorded.login())),
            known.file().nodes().stream().filter(recorded::sameLogin),
            known.nodes().stream()
                .filter(
                    node -> recorded.sameLogin(node) || node.endpoint().destination().equals(typed))
                .map(node -> new Cluster.Member(recorded.name(), node.endpoint())),
            silent.stream().filter(node -> node.name().equals(recorded.name())))
        .flatMap(candidates -> candidates)
        .findFirst()
        .orElse(recorded.unresolved());
  }

  /**
   * Returns the recorded settings, using the cluster file's secret reference wherever both have
   * one.
   */
  private static Object withReferences(Object recorded, @Nullable Object typed) {
    if (!(recorded instanceof Map<?, ?> theirs && typed instanceof Map<?, ?> ours)) {
      return recorded;
    }
    if (isReference(theirs) && isReference(ours)) {
      return ours;
    }
    Map<Object, Object> merged = new LinkedHashMap<>();
    theirs.forEach((key, value) -> merged.put(key, withReferences(value, ours.get(key))));
    return merged;
  }

  private static boolean isReference(Map<?, ?> value) {
    return value.size() == 1 && (value.containsKey("file") || value.containsKey("env"));
  }
}
