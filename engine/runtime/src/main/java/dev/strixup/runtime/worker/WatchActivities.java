package dev.strixup.runtime.worker;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.Chores;
import dev.strixup.runtime.runs.ProvenStates;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.runtime.runs.RunLabels;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.watch.Alert;
import dev.strixup.runtime.watch.Health;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Watched;
import dev.strixup.workflows.watch.WatchCalls;
import io.grpc.StatusRuntimeException;
import io.temporal.activity.Activity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The activities of a check. They need no seal: whoever starts one can only have done sooner what
 * the owner's orders say.
 */
record WatchActivities(
    Home home, Bundles bundles, Runs runs, KeptLogins logins, ScheduledExecutorService timer)
    implements WatchCalls {
  private static final Logger LOG = LoggerFactory.getLogger(WatchActivities.class);
  private static final Duration SECOND_LOOK = Duration.ofSeconds(5);

  @Override
  public Look look(String cluster) {
    long began = System.currentTimeMillis();
    return perform(cluster, (orders, heartbeat) -> look(cluster, orders, began, heartbeat))
        .orElse(new Look("not watched", false, false));
  }

  private Look look(String cluster, WatchSpec orders, long began, Heartbeat heartbeat) {
    Watched watched = Watched.now(runs, home, cluster);
    WatchRecord record = WatchRecord.read(home, cluster);
    Optional<Run> mended = watched.latest().filter(run -> run.kind() == RunKind.MEND);
    if (mended.filter(run -> run.status().reboots() > 0).isPresent()) {
      record = record.with(record.mending().rebootedBy(mended.get().status().since()));
    }
    if (watched.skip().isPresent()) {
      return skipped(record, cluster, began, watched.skip().get());
    }
    Health health = health(cluster, watched);
    // One lost packet is no reason to wake anybody.
    if (health.failing() && !record.health().failing()) {
      heartbeat.sleep(SECOND_LOOK);
      health = health(cluster, watched);
    }
    if (!Watched.now(runs, home, cluster).unmovedSince(watched)) {
      return skipped(record, cluster, began, "a run began meanwhile");
    }
    heartbeat.sleep(Duration.ZERO);
    record = record.finding(began, health).save(home, cluster);
    boolean mend =
        orders.mend()
            && (health.failing()
                ? obstacle(watched, record).isEmpty()
                : mended.filter(Run::open).isPresent());
    return new Look(record.state(), record.owes(orders.webhook()), mend);
  }

  private Look skipped(WatchRecord record, String cluster, long began, String why) {
    return new Look(
        record.skipping(began, why).save(home, cluster).state() + ": " + why, false, false);
  }

  private Health health(String cluster, Watched watched) {
    try {
      return bundles.withAll(
          modules -> {
            Cluster good = watched.good(modules);
            // No step of the last good state can judge nodes that have left it on purpose.
            return logins.during(
                watched.changeIsParked() ? good.with(List.of(), Map.of()) : good,
                access -> Health.of(access, modules));
          });
    } catch (RuntimeException | LinkageError thrown) {
      return Health.unknown(cluster, StepErrors.explain(thrown, "of a module"));
    }
  }

  @Override
  public void tell(String cluster) {
    perform(
        cluster,
        (orders, heartbeat) -> {
          WatchRecord record = WatchRecord.read(home, cluster);
          if (!record.owes(orders.webhook())) {
            return record;
          }
          String next = orders.mend() ? intent(Watched.now(runs, home, cluster), record) : "";
          Optional<String> fault =
              orders.webhook().post(new Alert(cluster, record.health().errors(), next), home);
          fault.ifPresent(why -> LOG.warn("The alert about {} is not delivered: {}", cluster, why));
          return fault
              .map(record::untold)
              .orElse(record.told(orders.webhook()))
              .save(home, cluster);
        });
  }

  @Override
  public void mend(String cluster) {
    perform(cluster, (orders, heartbeat) -> orders.mend() && mend(cluster, heartbeat));
  }

  /** The run goes on by itself, and checks are skipped until it has ended. */
  private boolean mend(String cluster, Heartbeat heartbeat) {
    Watched watched = Watched.now(runs, home, cluster);
    WatchRecord record = WatchRecord.read(home, cluster);
    Optional<Run> parked = watched.parked();
    if (watched.skip().isPresent()) {
      return false;
    }
    if (!record.health().failing()) {
      parked.filter(run -> run.kind() == RunKind.MEND).ifPresent(run -> runs.resume(cluster));
      return false;
    }
    if (obstacle(watched, record).isPresent()) {
      return false;
    }
    if (parked.filter(run -> run.kind() != RunKind.MEND).isPresent()) {
      runs.leave(cluster);
      while (runs.find(cluster, parked.get().id()).open()) {
        heartbeat.sleep(Duration.ofMillis(200));
      }
      return mend(cluster, heartbeat);
    }
    record
        .with(record.mending().tried(record.health(), System.currentTimeMillis()))
        .save(home, cluster);
    return bundles.withAll(
        modules -> {
          ProvenStates proven = watched.proven();
          Applied next =
              Chores.mend(proven.again(watched.good(modules), watched.last(), home, modules));
          RunLabels labels =
              RunLabels.of(RunKind.MEND, next.cluster(), modules, watched.last(), List.of());
          return runs.apply(next.manifest(), labels, () -> proven.record(next, home)).isPresent();
        });
  }

  private static String intent(Watched watched, WatchRecord record) {
    boolean displaces = watched.parked().filter(run -> run.kind() != RunKind.MEND).isPresent();
    return obstacle(watched, record)
        .orElse(
            displaces
                ? "Repairing it now. That ends your parked run, whose cause is in strixup history."
                : "Repairing it now.");
  }

  private static Optional<String> obstacle(Watched watched, WatchRecord record) {
    return watched.changeIsParked()
        ? Optional.of("The repair waits, since a change of yours is parked.")
        : record.mending().obstacle(record.health(), System.currentTimeMillis());
  }

  @Override
  public void tidy(String cluster) {
    perform(
        cluster,
        (orders, heartbeat) -> {
          try {
            runs.watch(home, cluster).tidy();
          } catch (StatusRuntimeException refused) {
            LOG.warn("The earlier checks of {} cannot be deleted: {}", cluster, refused.toString());
          }
          return true;
        });
  }

  private <T> Optional<T> perform(String cluster, BiFunction<WatchSpec, Heartbeat, T> work) {
    try (Heartbeat heartbeat = new Heartbeat(Activity.getExecutionContext(), cluster, timer)) {
      return WatchSpec.read(home, cluster).map(orders -> work.apply(orders, heartbeat));
    }
  }
}
