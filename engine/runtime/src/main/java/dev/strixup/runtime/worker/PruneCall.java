package dev.strixup.runtime.worker;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.api.Finding;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One attempt to free the nodes' disks. It reports drift while something that the user agreed to
 * delete is still there and unused. Anything that is gone counts as freed, whichever attempt
 * deleted it.
 */
record PruneCall(
    ClusterAccess access,
    Manifest.Arguments arguments,
    Call call,
    CallReport report,
    Heartbeat heartbeat,
    Bundles bundles)
    implements Supplier<Optional<Outcome>> {

  @Override
  public Optional<Outcome> get() {
    return Optional.of(
        bundles.withAll(
            modules -> {
              List<Cluster> former = requireNonNullElse(arguments.former(), List.of());
              DiskUse disks = new DiskUse(access, modules, arguments.spared(), former);
              return call.verb() == Call.Verb.APPLY ? delete(disks) : inspect(disks);
            }));
  }

  private Outcome inspect(DiskUse disks) {
    DiskUse.Reading reading = disks.read(module -> true);
    List<DiskUse.Held> due = due(reading);
    return due.isEmpty()
        ? done(reading, due)
        : report.drift(due.stream().map(this::change).toList());
  }

  /**
   * Locks the nodes first, so that no delayed command starts a service after the disks are read.
   */
  private Outcome delete(DiskUse disks) {
    StepContext context = new StepContext(access);
    NodeLock lock = new NodeLock(access, report.step());
    access.nodeIndexes().forEach(node -> lock.claim(context.connection(node)));
    DiskUse.Reading reading = disks.read(module -> true);
    List<DiskUse.Held> due =
        due(reading).stream().filter(held -> call.changes().contains(change(held))).toList();
    for (DiskUse.Held held : due) {
      heartbeat.sleep(Duration.ZERO);
      heartbeat.progress("Deleting " + held.item().name() + " on " + held.node(), -1);
      try {
        held.item().deletion().apply(context.shell(held.index(), lock));
      } catch (StepFailure failure) {
        return report.needsOperator(
            StoredProblems.at(held.node(), report.step(), failure.problem()));
      }
      report.made(change(held));
    }
    return done(reading, due);
  }

  private List<DiskUse.Held> due(DiskUse.Reading reading) {
    List<Manifest.Deletion> agreed = arguments.agreed();
    return reading.unused().stream()
        .filter(held -> agreed == null || agreed.stream().anyMatch(held::is))
        .toList();
  }

  private Outcome done(DiskUse.Reading before, List<DiskUse.Held> deleted) {
    Stream<Manifest.Deletion> goneEarlier =
        Stream.ofNullable(arguments.agreed())
            .flatMap(List::stream)
            .filter(agreed -> before.all().stream().noneMatch(held -> held.is(agreed)));
    Map<String, Long> freed = new LinkedHashMap<>();
    Stream.concat(goneEarlier, deleted.stream().map(DiskUse.Held::deletion))
        .forEachOrdered(gone -> freed.merge(gone.node(), gone.bytes(), Long::sum));
    return report.found(Finding.satisfied().table(DiskUse.freed(freed)));
  }

  private StoredChange change(DiskUse.Held held) {
    return new StoredChange(
        report.text("Delete " + held.item().name()), false, held.node(), report.step());
  }
}
