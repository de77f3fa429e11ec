package dev.strixup.runtime.nodes;

import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.workflows.StoredTable;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the modules keep on the nodes' disks, and whether it is still needed.
 *
 * @param spared the states that must stay possible, besides the cluster's own
 */
public record DiskUse(
    ClusterAccess access, Map<String, ModuleContents> modules, List<Cluster> spared) {
  private static final String FREED = "freed";

  /** One item on one node. */
  public record Held(int index, String node, Storage.Item item) {}

  /** A run's report of the bytes that it has freed, by node. */
  public static Table freed(Map<String, Long> bytes) {
    return new Table(
        FREED,
        "Freed",
        List.of(Table.text("node", "Node"), Table.number("freedBytes", "Size")),
        bytes.entrySet().stream()
            .map(each -> List.of(each.getKey(), "" + each.getValue()))
            .toList());
  }

  public static long freedBytes(List<StoredTable> reported) {
    return reported.stream()
        .filter(table -> table.key().equals(FREED))
        .flatMap(table -> table.rows().stream())
        .mapToLong(row -> Long.parseLong(row.get(1)))
        .sum();
  }

  public List<Held> of(Collection<String> chosen) {
    Set<String> needed = new HashSet<>();
    for (Cluster state : Stream.concat(Stream.of(access.cluster()), spared.stream()).toList()) {
      storages(access.to(state), state.sections().keySet(), 0)
          .forEach(storage -> needed.addAll(storage.needs()));
    }
    return Parallel.map(access.nodeIndexes(), node -> onNode(node, chosen, needed)).stream()
        .flatMap(List::stream)
        .toList();
  }

  public List<Held> unused() {
    return of(access.cluster().sections().keySet()).stream()
        .filter(held -> held.item().use() == Storage.Use.UNUSED)
        .toList();
  }

  private List<Held> onNode(int node, Collection<String> chosen, Set<String> needed) {
    return storages(access, chosen, node)
        .flatMap(storage -> storage.items(needed).stream())
        .map(item -> new Held(node, access.cluster().nodeNames().get(node), item))
        .toList();
  }

  private Stream<Storage> storages(ClusterAccess state, Collection<String> chosen, int node) {
    return chosen.stream()
        .flatMap(
            module ->
                contents(module)
                    .subject()
                    .flatMap(subject -> storage(state, module, subject, node))
                    .stream());
  }

  private ModuleContents contents(String module) {
    ModuleContents contents = modules.get(module);
    if (contents == null) {
      throw new StepFailure(
          new Problem(
              "The bundle " + module + " is not installed, so what it needs is not known",
              "",
              "Install it again with strixup bundles install."));
    }
    return contents;
  }

  private static <S> Optional<Storage> storage(
      ClusterAccess state, String module, Subject<S> subject, int node) {
    return subject.storage(
        new StepContext(state).inspection(module, subject.settings(), node, List.of()));
  }
}
