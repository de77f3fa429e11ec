package dev.strixup.runtime.nodes;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.States;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.StoredTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What the modules keep on the nodes' disks, and whether it is still needed. Every installed module
 * is asked, so that what a dropped module left behind can be freed too. An item is reported as
 * unused only if every node could be read, and so could every module of each state that must remain
 * usable.
 *
 * @param spared the states that must remain usable, in addition to the cluster's own
 * @param former earlier states, which only supply the settings of modules that the file has dropped
 */
public record DiskUse(
    ClusterAccess access,
    Map<String, ModuleContents> modules,
    List<Cluster> spared,
    List<Cluster> former) {
  private static final String FREED = "freed";

  /** One item on one node. */
  public record Held(int index, String node, Storage.Item item) {
    public Manifest.Deletion deletion() {
      return new Manifest.Deletion(node, item.name(), item.bytes());
    }

    public boolean is(Manifest.Deletion other) {
      return node.equals(other.node()) && item.name().equals(other.name());
    }
  }

  /**
   * What the nodes held at one moment.
   *
   * @param unread the modules outside the file that could not be read; their items are left out
   */
  public record Reading(List<Held> all, List<StoredProblem> unread) {
    public List<Held> unused() {
      return all.stream().filter(held -> held.item().use() == Storage.Use.UNUSED).toList();
    }
  }

  /** A module, and the state whose settings it is given. */
  private record Source(String module, ClusterAccess state) {}

  /** What one module holds on one node. */
  private record Listing(String module, int node, List<Storage.Item> items) {
    /** Whether the module lists this item as needed, and never as unused. */
    boolean needsAllOf(Storage.Item item) {
      List<Storage.Use> uses =
          items.stream()
              .filter(own -> own.kind() == item.kind() && own.name().equals(item.name()))
              .map(Storage.Item::use)
              .toList();
      return uses.contains(Storage.Use.NEEDED) && !uses.contains(Storage.Use.UNUSED);
    }
  }

  /**
   * Protects the files of every state that is serving or may be restored, whatever the current file
   * says.
   */
  public static DiskUse of(ClusterAccess file, Map<String, ModuleContents> modules, States states) {
    List<Cluster> former =
        states.lastApplied().stream()
            .flatMap(last -> last.touched().stream())
            .map(state -> state.with(List.of()))
            .toList();
    return new DiskUse(file, modules, states.needed(), former);
  }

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

  /** Reads the disk use of the installed modules that pass the test. */
  public Reading read(Predicate<String> asked) {
    Set<String> needed = new HashSet<>();
    List<Source> inUse =
        views(Stream.concat(Stream.of(access.cluster()), spared.stream()))
            .flatMap(
                state ->
                    state.chosen().stream()
                        .map(module -> new Source(module, access.to(withListedHead(state)))))
            .toList();
    Parallel.map(inUse, this::needs).forEach(needed::addAll);
    List<Source> sources =
        modules.keySet().stream()
            .sorted()
            .filter(asked)
            .flatMap(it -> source(it).stream())
            .toList();
    Map<String, StoredProblem> unread = new ConcurrentSkipListMap<>();
    for (Source source : sources) {
      // No state records what this module served, so keep whatever it reports as needed on the
      // head.
      if (!source.state().cluster().chosen().contains(source.module())) {
        tolerating(source, 0, unread, () -> needs(source)).ifPresent(needed::addAll);
      }
    }
    List<Listing> listings =
        Parallel.map(access.nodeIndexes(), node -> listings(sources, node, needed, unread)).stream()
            .flatMap(List::stream)
            .filter(listing -> !unread.containsKey(listing.module()))
            .toList();
    return new Reading(merged(listings), List.copyOf(unread.values()));
  }

  /**
   * Finds settings for a module: from the file, or else the last recorded ones, or else the
   * defaults. A module is skipped if no state has one of its required settings.
   */
  private Optional<Source> source(String module) {
    if (access.cluster().chosen().contains(module)) {
      return Optional.of(new Source(module, access));
    }
    Stream<ClusterAccess> recorded =
        views(Stream.of(List.of(access.cluster()), spared, former).flatMap(List::stream))
            .filter(state -> state.chosen().contains(module))
            .map(state -> access.to(state.on(access.cluster().nodes()).at(Versions.NONE)));
    return contents(module)
        .subject()
        .flatMap(
            subject ->
                Stream.concat(recorded, Stream.of(access))
                    .filter(state -> suits(state, module, subject))
                    .findFirst())
        .map(state -> new Source(module, state));
  }

  /** Each state, and each of its servers as a cluster of its own. */
  private static Stream<Cluster> views(Stream<Cluster> states) {
    return states.flatMap(
        state -> Stream.concat(Stream.of(state), state.scopes().stream().map(state::in)));
  }

  /**
   * A state's needs are queried on its head. If the file no longer lists that node, the current
   * head is used instead.
   */
  private Cluster withListedHead(Cluster state) {
    Cluster.Member head = state.nodes().get(0);
    return access.cluster().nodes().stream().anyMatch(head::sameLogin)
        ? state
        : state.on(
            List.of(new Cluster.Member(head.name(), access.cluster().nodes().get(0).endpoint())));
  }

  private static boolean suits(ClusterAccess state, String module, Subject<?> subject) {
    try {
      state.settings(module, subject.settings());
      return true;
    } catch (StepFailure refused) {
      return false;
    }
  }

  private Set<String> needs(Source source) {
    return storage(source, 0).map(Storage::needs).orElse(Set.of());
  }

  private List<Listing> listings(
      List<Source> sources, int node, Set<String> needed, Map<String, StoredProblem> unread) {
    List<Listing> listings = new ArrayList<>();
    for (Source source : sources) {
      Supplier<List<Storage.Item>> items =
          () -> storage(source, node).map(storage -> storage.items(needed)).orElse(List.of());
      tolerating(source, node, unread, items)
          .ifPresent(found -> listings.add(new Listing(source.module(), node, found)));
    }
    return listings;
  }

  /**
   * Tolerates the failure of a module outside the file, which may never have run here. The only
   * effect is that its own items are kept.
   */
  private <T> Optional<T> tolerating(
      Source source, int node, Map<String, StoredProblem> unread, Supplier<T> question) {
    try {
      return Optional.of(question.get());
    } catch (RuntimeException | LinkageError thrown) {
      Throwable cause = StepErrors.unwrap(thrown);
      if (access.cluster().allModules().contains(source.module())
          || cause instanceof ConnectionLost
          || cause instanceof Refusal) {
        throw thrown;
      }
      Problem why = StepErrors.explain(thrown, source.module());
      Problem kept =
          new Problem(
              "The files of the module "
                  + source.module()
                  + " could not be listed, so they are kept",
              (why.problem() + "\n" + why.evidence()).strip(),
              why.remedy());
      unread.putIfAbsent(source.module(), StoredProblems.at(name(node), source.module(), kept));
      return Optional.empty();
    }
  }

  /**
   * Two modules may list the same files, which are then shown once. What one node's service uses is
   * kept on all nodes, since the others may be its workers.
   */
  private List<Held> merged(List<Listing> listings) {
    List<Held> all = new ArrayList<>();
    Map<List<Object>, String> listedBy = new HashMap<>();
    for (Listing listing : listings) {
      for (Storage.Item found : listing.items()) {
        boolean usedElsewhere =
            found.use() == Storage.Use.UNUSED
                && listings.stream().anyMatch(other -> other.needsAllOf(found));
        Storage.Item item =
            usedElsewhere
                ? Storage.Item.kept(found.kind(), found.name(), found.bytes(), Storage.Use.NEEDED)
                : found;
        List<Object> key = List.of(listing.node(), item.kind(), item.name());
        if (listedBy.computeIfAbsent(key, first -> listing.module()).equals(listing.module())) {
          all.add(new Held(listing.node(), name(listing.node()), item));
        }
      }
    }
    return all;
  }

  private String name(int node) {
    return access.cluster().nodeNames().get(node);
  }

  private Optional<Storage> storage(Source source, int node) {
    return contents(source.module())
        .subject()
        .flatMap(subject -> storage(source.state(), source.module(), subject, node));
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
