package dev.strixup.runtime.record;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Problem;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.state.States;
import dev.strixup.ssh.Refusal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster's record as a command or a watch reads it, translated for this controller. */
public final class RecordView {
  private final Copies copies;
  private final Localiser localiser;
  private final ClusterRecord record;
  private final boolean everywhere;
  private final Optional<Problem> foreign;

  /**
   * Reads the record. Changes nothing on the nodes.
   *
   * @param access access to the nodes of the cluster file
   * @param earlier what strixup 0.1.0 kept in the state folder, for a cluster that has no record
   */
  public RecordView(
      Home home,
      ClusterAccess access,
      Map<String, ModuleContents> modules,
      Supplier<States> earlier) {
    Cluster file = access.cluster();
    ClusterFolder folder = new ClusterFolder(home, file.name());
    Optional<String> cachedText = folder.cachedText();
    Optional<ClusterRecord> cached = cachedText.flatMap(it -> Json.parse(it, ClusterRecord.class));
    copies = Copies.of(access, file.nodes(), Copies.BRIEFLY);
    Map<String, ClusterRecord> records = copies.records(cachedText);
    Known known =
        Known.read(folder)
            .map(kept -> new Known(file, kept.nodes(), kept.secrets()))
            .orElse(new Known(file, List.of(), List.of()))
            .with(file, modules);

    Localiser nodes = localiser(known, modules);
    Map<Boolean, List<ClusterRecord>> byOwner =
        Stream.concat(records.values().stream(), cached.stream())
            .map(ClusterRecord::id)
            .distinct()
            .flatMap(id -> copies.newest(id, records, cached).stream())
            .collect(Collectors.partitioningBy(found -> isOwn(found, file, cached, nodes)));
    foreign =
        byOwner.getOrDefault(false, List.of()).stream().findFirst().map(it -> claim(it, records));
    // A node that was unreachable when it was dropped may still have the record of an earlier
    // cluster with the same name.
    Optional<ClusterRecord> own =
        byOwner.getOrDefault(true, List.of()).stream()
            .max(
                Comparator.comparingLong(
                    found -> found.lastRun().map(RunLine::startedAt).orElse(0L)));
    if (own.isPresent() && !own.equals(cached) && foreign.isEmpty()) {
      folder.cache(own.get());
    }
    everywhere =
        copies.failures().isEmpty()
            && own.filter(found -> found.name().equals(file.name())).isPresent()
            && copies.looks().stream()
                .allMatch(look -> own.get().equals(records.get(look.record())));

    // Nodes that once had the record and no longer do were purged or reinstalled.
    States migrated = own.isEmpty() && cached.isEmpty() ? earlier.get() : States.NONE;
    for (Cluster state : migrated.all()) {
      known = known.with(state, modules).with(file, modules);
    }
    localiser = localiser(known, modules);
    ClusterRecord found =
        own.orElse(
            ClusterRecord.unwritten(
                file.name(), migrated, cached.map(ClusterRecord::runs).orElse(List.of())));
    record = found.with(localiser.states(found.states()));
  }

  private Localiser localiser(Known known, Map<String, ModuleContents> modules) {
    Map<String, Cluster.Member> identified = new HashMap<>();
    for (NodeRecord.Look look : copies.looks()) {
      // A node whose disk was cloned from another node reports that node's login.
      Cluster.Member node = look.node().member();
      identified.merge(
          look.self(), node, (first, other) -> other.login().equals(look.self()) ? other : first);
    }
    return new Localiser(known, identified, copies.failures().keySet(), modules);
  }

  /**
   * Whether the record belongs to this cluster file. The same nodes under a new name count as a
   * rename, and a purged cluster owns no nodes.
   */
  private static boolean isOwn(
      ClusterRecord found, Cluster file, Optional<ClusterRecord> cached, Localiser localiser) {
    return found.name().equals(file.name())
        || found.states().applied() == null
        || cached.filter(kept -> kept.id().equals(found.id())).isPresent()
        || found
            .states()
            .lastApplied()
            .map(last -> Set.copyOf(localiser.state(last.cluster()).nodes()))
            .equals(Optional.of(Set.copyOf(file.nodes())));
  }

  private Problem claim(ClusterRecord other, Map<String, ClusterRecord> records) {
    return copies.looks().stream()
        .filter(look -> records.containsKey(look.record()))
        .filter(look -> requireNonNull(records.get(look.record())).id().equals(other.id()))
        .map(look -> taken(look.node().member(), other))
        .findFirst()
        .orElseThrow();
  }

  static Problem taken(Cluster.Member node, ClusterRecord by) {
    return new Problem(
        "%s belongs to the cluster %s".formatted(node.name(), by.name()),
        by.states()
            .lastApplied()
            .map(last -> "Its nodes are " + String.join(", ", last.cluster().nodeNames()))
            .orElse(""),
        ("If this is the same cluster, write \"name: %1$s\" in the file. Otherwise drop the node from"
                + " %1$s's file and apply that, or run strixup down --purge on %1$s. If %1$s no"
                + " longer exists, delete %2$s on the node.")
            .formatted(by.name(), NodeLock.RECORD_FOLDER));
  }

  public ClusterRecord record() {
    return record;
  }

  public States states() {
    return record.states();
  }

  public Known known() {
    return localiser.known();
  }

  /** Returns the target state of a recorded run, if the record still has it. */
  public Optional<Cluster> settings(RunLine run) {
    return record.run(run.id()).map(RunLine::settings).map(localiser::state);
  }

  /** Returns the lease of a run that is changing the cluster, from any controller. */
  public Optional<Lease> lease() {
    return copies.lease(record, "");
  }

  /** Whether every node has exactly this record, under the name in the cluster file. */
  public boolean everywhere() {
    return everywhere;
  }

  public boolean allAnswered() {
    return copies.failures().isEmpty();
  }

  /** Returns the problem if no node could be read. The record is then the state folder's copy. */
  public Optional<Problem> unreachable() {
    return copies.failures().values().stream()
        .filter(failure -> copies.looks().isEmpty())
        .findFirst()
        .map(failure -> StepErrors.explain(failure, ""));
  }

  /** Whether a node has refused the login, which the user may be able to fix. */
  public boolean refused() {
    return copies.failures().values().stream().anyMatch(Refusal.class::isInstance);
  }

  /** Returns a problem if one of the cluster file's nodes belongs to another cluster. */
  public Optional<Problem> foreign() {
    return foreign;
  }

  /** Throws if a node belongs to another cluster. Call this before changing the nodes. */
  public RecordView requireOwn() {
    if (foreign.isPresent()) {
      throw new CannotContinue(List.of(foreign.get()));
    }
    return this;
  }
}
