package dev.strixup.runtime.record;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A snapshot of the record and the lease on several nodes.
 *
 * @param looks the snapshots of the nodes that answered, in the order in which the nodes were
 *     listed
 * @param failures why the other nodes did not answer
 */
record Copies(List<NodeRecord.Look> looks, Map<Cluster.Member, RuntimeException> failures) {
  /**
   * The grace period for reading. Any one copy is enough, so an unreachable node must not delay the
   * reader.
   */
  static final Duration BRIEFLY = Duration.ofSeconds(2);

  /** The grace period for writing. A writer waits until the connection has failed. */
  static final Duration FULLY = Duration.ofMinutes(5);

  /** Queries all nodes. After each answer, waits at most {@code grace} for the next one. */
  static Copies of(ClusterAccess access, List<Cluster.Member> nodes, Duration grace) {
    CompletableFuture<Boolean> first = new CompletableFuture<>();
    List<CompletableFuture<NodeRecord.Look>> asked = new ArrayList<>();
    for (Cluster.Member node : nodes) {
      asked.add(
          Parallel.start(
              () -> {
                NodeRecord.Look look = new NodeRecord(node, access.connect(node)).look();
                first.complete(true);
                return look;
              }));
    }
    CompletableFuture<Void> all = CompletableFuture.allOf(asked.toArray(CompletableFuture[]::new));
    Parallel.ends(CompletableFuture.anyOf(first, all), FULLY);
    for (long answered = -1; answered < done(asked); ) {
      answered = done(asked);
      Parallel.ends(all, all.isDone() ? Duration.ZERO : grace);
    }
    List<NodeRecord.Look> looks = new ArrayList<>();
    Map<Cluster.Member, RuntimeException> failures = new LinkedHashMap<>();
    for (int index = 0; index < nodes.size(); index++) {
      asked.get(index).completeExceptionally(new ConnectionLost("The node does not answer"));
      try {
        looks.add(Parallel.join(asked.get(index)));
      } catch (ConnectionLost | Refusal | StepFailure failure) {
        failures.put(nodes.get(index), failure);
      }
    }
    return new Copies(looks, failures);
  }

  private static long done(List<CompletableFuture<NodeRecord.Look>> asked) {
    return asked.stream().filter(CompletableFuture::isDone).count();
  }

  /**
   * Returns the records by checksum. Each is fetched once, or not at all if the cache has it. A
   * damaged record is left out, and the next run replaces it.
   */
  Map<String, ClusterRecord> records(Optional<String> cached) {
    Map<String, String> texts = new HashMap<>();
    cached.ifPresent(text -> texts.put(Checksum.of(text), text));
    Map<String, ClusterRecord> records = new LinkedHashMap<>();
    for (NodeRecord.Look look : looks) {
      if (!look.record().equals(NodeRecord.NONE) && !records.containsKey(look.record())) {
        String text =
            texts.computeIfAbsent(look.record(), sum -> look.node().read(NodeRecord.RECORD));
        Json.parse(text, ClusterRecord.class).ifPresent(it -> records.put(look.record(), it));
      }
    }
    return records;
  }

  /**
   * Returns the highest generation with this id. The cached record is used only if it continues the
   * nodes' newest copy, or if the only copies may be unreachable or damaged.
   */
  Optional<ClusterRecord> newest(
      String id, Map<String, ClusterRecord> records, Optional<ClusterRecord> cached) {
    Optional<ClusterRecord> onNodes =
        records.values().stream()
            .filter(record -> record.id().equals(id))
            .max(Comparator.comparingLong(ClusterRecord::generation));
    boolean mayHaveOne =
        !failures.isEmpty()
            || looks.stream()
                .map(NodeRecord.Look::record)
                .anyMatch(sum -> !sum.equals(NodeRecord.NONE) && !records.containsKey(sum));
    return cached
        .filter(own -> own.id().equals(id))
        .filter(own -> onNodes.map(own::continues).orElse(mayHaveOne))
        .or(() -> onNodes);
  }

  /** Returns the newest lease that still blocks other runs. A stopped run's lease does not. */
  Optional<Lease> lease(ClusterRecord record, String except) {
    return looks.stream()
        .filter(look -> !look.holder().equals(NodeRecord.NONE) && !look.holder().equals(except))
        .map(look -> new Lease(look.holder(), look.age()))
        .filter(lease -> lease.age().compareTo(Lease.TERM) < 0)
        .filter(
            lease ->
                record
                    .run(lease.holder())
                    .filter(run -> run.state() != Status.State.RUNNING)
                    .isEmpty())
        .min(Comparator.comparing(Lease::age));
  }
}
