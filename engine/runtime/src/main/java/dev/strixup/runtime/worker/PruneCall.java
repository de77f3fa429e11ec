package dev.strixup.runtime.worker;

import dev.strixup.api.Finding;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Chore;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** One try at freeing the nodes' disks, which drifts while the modules find something unused. */
record PruneCall(
    ClusterAccess access,
    Chore chore,
    Call call,
    CallReport report,
    Heartbeat heartbeat,
    Bundles bundles,
    String controller,
    Map<String, Long> freed)
    implements Supplier<Optional<Outcome>> {
  PruneCall(
      ClusterAccess access,
      Chore chore,
      Call call,
      CallReport report,
      Heartbeat heartbeat,
      Bundles bundles,
      String controller) {
    this(access, chore, call, report, heartbeat, bundles, controller, new LinkedHashMap<>());
  }

  @Override
  public Optional<Outcome> get() {
    return Optional.of(
        bundles.withAll(
            modules -> {
              DiskUse disks = new DiskUse(access, modules, chore.spared(), chore.former());
              return call.verb() == Call.Verb.APPLY ? delete(disks) : inspect(disks);
            }));
  }

  private Outcome inspect(DiskUse disks) {
    List<DiskUse.Held> unused = disks.read(module -> true).unused();
    return unused.isEmpty() ? done() : report.drift(unused.stream().map(this::change).toList());
  }

  /**
   * The nodes are claimed first, so that no other controller starts a service between the reading
   * and the deletions. Only what both this reading and the inspection found unused is deleted.
   */
  private Outcome delete(DiskUse disks) {
    StepContext context = new StepContext(access);
    NodeLock guard = new NodeLock(controller, report.step());
    access.nodeIndexes().forEach(node -> guard.claim(context.connection(node)));
    for (DiskUse.Held held : disks.read(module -> true).unused()) {
      if (!call.changes().contains(change(held))) {
        continue;
      }
      heartbeat.sleep(Duration.ZERO);
      heartbeat.progress("Deleting " + held.item().name() + " on " + held.node(), -1);
      try {
        held.item().deletion().apply(context.shell(held.index(), guard));
      } catch (StepFailure failure) {
        return report.needsOperator(
            StoredProblems.at(held.node(), report.step(), failure.problem()));
      }
      report.made(change(held));
      freed.merge(held.node(), held.item().bytes(), Long::sum);
    }
    return done();
  }

  private Outcome done() {
    return report.found(Finding.satisfied().table(DiskUse.freed(freed)));
  }

  private StoredChange change(DiskUse.Held held) {
    return new StoredChange(
        report.text("Delete " + held.item().name()), false, held.node(), report.step());
  }
}
