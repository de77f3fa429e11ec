package dev.strixup.runtime.record;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.runtime.state.Intent;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.state.States;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.trial.TrialStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to write a cluster's record, under the lease. It works from a single snapshot of the
 * nodes, so create a new instance for each attempt.
 */
final class RecordWriter {
  private final ClusterAccess access;
  private final ClusterFolder folder;
  private final Intent intent;
  private final String run;
  private final Copies copies;
  private final Map<String, ClusterRecord> records;
  private final ClusterRecord current;

  /** Throws {@link Superseded} if the record is no longer the one that the run was planned from. */
  RecordWriter(Home home, ClusterAccess access, Duration grace) {
    this.access = access;
    folder = new ClusterFolder(home, access.cluster().name());
    intent = requireNonNull(access.manifest().intent());
    run = intent.line().id();
    Copies all = Copies.of(access, nodes(access.manifest()), grace);
    records = all.records(folder.cachedText());
    copies = new Copies(all.looks().stream().filter(this::isOurs).toList(), all.failures());
    ClusterRecord base = intent.base();
    Optional<ClusterRecord> newest = copies.newest(base.id(), records, folder.cached());
    boolean moved =
        newest
            .map(found -> found.generation() > base.generation() && !found.writtenBy(run))
            .orElse(base.generation() > 0 ? listedAnswered() : hasRival());
    if (moved) {
      throw new Superseded(newest.or(() -> records.values().stream().findFirst()));
    }
    current = newest.orElse(base);
  }

  void begin() {
    take();
    Map<String, RuntimeException> failures = write(intent.during(), null);
    // Stopping and deleting must work on a full disk, because they are how space is freed.
    RunKind kind = intent.line().kind();
    requireOneCopy(failures, kind.takesDown() || kind == RunKind.PRUNE);
  }

  List<StoredProblem> finish(TrialStatus status, Versions refuted) {
    if (!current.writtenBy(run) && (!status.succeeded() || intent.recorded())) {
      onEach(
          copies.looks().stream().filter(look -> look.holder().equals(run)), it -> it.release(run));
      return List.of();
    }
    take();
    boolean reached = status.succeeded() || status.restored();
    States states = (reached ? intent.done() : current.states()).skipping(refuted);
    Map<String, RuntimeException> failures = write(states, status);
    if (reached) {
      requireOneCopy(failures, true);
    }
    new BenchResults(folder.home(), access).share(copies);
    boolean forgotten = states.applied() == null;
    onEach(
        copies.looks().stream(),
        node -> {
          if (forgotten || (reached && !isListed(node))) {
            node.remove(run);
          } else {
            node.release(run);
          }
        });
    return failures.entrySet().stream()
        .filter(failure -> !forgotten)
        .map(it -> StoredProblems.at(it.getKey(), "record", StepErrors.explain(it.getValue(), "")))
        .toList();
  }

  /**
   * Throws unless at least one node has stored the record. With {@code despiteDisks}, a disk
   * failure is tolerated.
   */
  private void requireOneCopy(Map<String, RuntimeException> failures, boolean despiteDisks) {
    if (listed().count() > failures.size()) {
      return;
    }
    RuntimeException first =
        Stream.concat(failures.values().stream(), copies.failures().values().stream())
            .findFirst()
            .orElseThrow();
    if (!(despiteDisks && first instanceof StepFailure)) {
      throw first;
    }
  }

  /**
   * Takes the lease, starting at the node with the lowest boot id. Competing runs therefore collide
   * on the same node, whatever the order in their cluster files.
   */
  private void take() {
    if (!current.writtenBy(run)) {
      access.cluster().nodes().stream()
          .flatMap(node -> Stream.ofNullable(copies.failures().get(node)))
          .findFirst()
          .ifPresent(
              failure -> {
                throw failure;
              });
    }
    if (copies.lease(current, run).isPresent()) {
      throw new ConnectionLost("A run from another computer is changing the cluster");
    }
    List<NodeRecord.Look> looks =
        listed().sorted(Comparator.comparing(look -> look.node().connection().bootId())).toList();
    try {
      looks.stream().findFirst().ifPresent(first -> first.node().take(run, first));
      Parallel.each(looks.stream().skip(1).toList(), look -> look.node().take(run, look));
    } catch (RuntimeException refused) {
      if (!current.writtenBy(run)) {
        onEach(looks.stream(), node -> node.release(run));
      }
      throw refused;
    }
    // If a dropped node refuses the lease, the only effect is a warning from its teardown.
    Parallel.each(
        copies.looks().stream().filter(look -> !isListed(look.node())).toList(),
        look -> onEach(Stream.of(look), node -> node.take(run, look)));
  }

  /** Writes the record to the cluster's nodes, and returns the failures by node name. */
  Map<String, RuntimeException> write(States states, @Nullable TrialStatus status) {
    RunLine line = status == null ? intent.line() : intent.line().with(status);
    TrialStatus end = status == null ? null : status.with(status.own().summary());
    boolean repeated =
        current.states().equals(states) && current.lastRun().equals(Optional.of(line));
    ClusterRecord next = repeated ? current : current.next(intent.base().name(), states, line, end);
    String text = Json.write(next);
    String checksum = Checksum.of(text);
    Map<String, RuntimeException> failures =
        onEach(
            listed().filter(look -> !look.record().equals(checksum)),
            node -> node.write(run, text));
    // A cached record with no record on the nodes would look like a purged cluster.
    if (current.generation() > 0
        || listed().count() > failures.size()
        || states.applied() == null) {
      folder.cache(next);
    }
    return failures;
  }

  private Stream<NodeRecord.Look> listed() {
    return copies.looks().stream()
        .filter(look -> access.cluster().nodes().contains(look.node().member()));
  }

  private static Map<String, RuntimeException> onEach(
      Stream<NodeRecord.Look> looks, Consumer<NodeRecord> action) {
    Map<String, RuntimeException> failures = new ConcurrentSkipListMap<>();
    Parallel.each(
        looks.map(NodeRecord.Look::node).toList(),
        node -> {
          try {
            action.accept(node);
          } catch (ConnectionLost | Refusal | StepFailure failure) {
            failures.put(node.member().name(), failure);
          }
        });
    return failures;
  }

  /** The cluster's nodes, and those that the run takes out of it. */
  private static List<Cluster.Member> nodes(Manifest manifest) {
    Map<String, Cluster.Member> nodes = new LinkedHashMap<>();
    Stream.concat(Stream.of(manifest.cluster()), manifest.formers().stream())
        .flatMap(state -> state.nodes().stream())
        .forEach(node -> nodes.putIfAbsent(node.login(), node));
    return List.copyOf(nodes.values());
  }

  /**
   * Whether the node may be written to. If it belongs to another cluster, a dropped node is left
   * alone and a listed node causes a failure.
   */
  private boolean isOurs(NodeRecord.Look look) {
    ClusterRecord found = records.get(look.record());
    if (found == null
        || found.states().applied() == null
        || found.id().equals(intent.base().id())
        || found.name().equals(folder.name())) {
      return true;
    }
    if (access.cluster().nodes().contains(look.node().member())) {
      throw new StepFailure(RecordView.taken(look.node().member(), found));
    }
    return false;
  }

  /** Compares boot ids, because a node that seems dropped may be listed under another address. */
  private boolean isListed(NodeRecord node) {
    return listed()
        .map(NodeRecord.Look::node)
        .anyMatch(other -> other.connection().bootId().equals(node.connection().bootId()));
  }

  private boolean listedAnswered() {
    return access.cluster().nodes().stream().noneMatch(copies.failures()::containsKey);
  }

  /** Whether another run has made the cluster's first record. */
  private boolean hasRival() {
    return copies.looks().stream().anyMatch(look -> records.containsKey(look.record()));
  }
}
