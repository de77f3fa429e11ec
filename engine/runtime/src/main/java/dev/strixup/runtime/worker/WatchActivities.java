package dev.strixup.runtime.worker;

import dev.strixup.api.Problem;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.Known;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.runs.EarlierStates;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.watch.Check;
import dev.strixup.runtime.watch.Health;
import dev.strixup.runtime.watch.Mending;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Watched;
import dev.strixup.runtime.watch.Webhook;
import dev.strixup.workflows.watch.WatchCalls;
import io.grpc.StatusRuntimeException;
import io.temporal.activity.Activity;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The activities of a check. They need no signature, because starting one only does earlier what
 * the owner has already requested.
 */
record WatchActivities(
    Home home, Bundles bundles, Runs runs, KeptLogins logins, ScheduledExecutorService timer)
    implements WatchCalls {
  private static final Logger LOG = LoggerFactory.getLogger(WatchActivities.class);
  private static final Look NOT_WATCHED = new Look("not watched", false, false, false);
  private static final Problem NO_NODES =
      new Problem(
          "The state folder no longer names the nodes", "", "Run strixup watch --every again.");
  private static final Request REPAIR = new Request.Again(RunKind.MEND);

  @Override
  public Look look(String cluster) {
    long began = System.currentTimeMillis();
    return WatchSpec.read(home, cluster)
        .map(spec -> conclude(cluster, spec, began, check(cluster)))
        .orElse(NOT_WATCHED);
  }

  private Check.Result check(String cluster) {
    WatchRecord before = WatchRecord.read(home, cluster);
    return onNodes(
            cluster, starter -> new Check(starter, InstantSource.system()).make(before.health()))
        .map(result -> result.after(before))
        .orElseGet(() -> Check.Result.unmade(Health.unknown(cluster, NO_NODES)));
  }

  @Override
  public Look giveUp(String cluster) {
    Check.Result result = Check.Result.unmade(Health.unknown(cluster, Health.unexplained("")));
    return WatchSpec.read(home, cluster)
        .map(spec -> conclude(cluster, spec, System.currentTimeMillis(), result))
        .orElse(NOT_WATCHED);
  }

  /** Records the result, and returns what the workflow should do next. */
  private Look conclude(String cluster, WatchSpec spec, long began, Check.Result result) {
    long ended = System.currentTimeMillis();
    WatchRecord record = WatchRecord.read(home, cluster);
    Optional<Run> rebooted =
        result
            .watched()
            .flatMap(watched -> watched.now().latest())
            .filter(run -> run.kind() == RunKind.MEND && run.status().reboots() > 0);
    if (rebooted.isPresent()) {
      record = record.with(record.mending().rebootedBy(rebooted.get().status().since()));
    }
    Health health = result.health();
    boolean beat = health.made() && !spec.heartbeat().equals(Webhook.NONE);
    if (!result.skipped().isEmpty()) {
      record = record.skipping(began, ended, result.skipped()).save(home, cluster);
      return new Look("skipped: " + result.skipped(), record.owes(spec.webhook()), false, beat);
    }
    Optional<Watched> watched = result.watched().filter(any -> health.made());
    Mending mending = record.mending();
    String next =
        health.failing() ? watched.map(it -> next(it, spec, health, mending)).orElse("") : "";
    boolean mend =
        spec.mend()
            && watched
                .filter(
                    it ->
                        health.failing()
                            ? obstacle(it, health, mending).isEmpty()
                            : parkedRepair(it).isPresent())
                .isPresent();
    record = record.finding(began, ended, health, next, spec.webhook()).save(home, cluster);
    return new Look(record.state(), record.owes(spec.webhook()), mend, beat);
  }

  /**
   * Sends the alert without using the nodes or the modules, because they may be what has failed.
   */
  @Override
  public void tell(String cluster) {
    WatchRecord record = WatchRecord.read(home, cluster);
    Optional<Webhook> webhook =
        WatchSpec.read(home, cluster).map(WatchSpec::webhook).filter(record::owes);
    if (webhook.isPresent()) {
      Optional<String> fault =
          alive(cluster, heartbeat -> webhook.get().post(record.alert(cluster), home));
      fault.ifPresent(why -> LOG.warn("The alert about {} is not delivered: {}", cluster, why));
      fault.map(record::notDelivered).orElse(record.delivered(webhook.get())).save(home, cluster);
    }
  }

  /**
   * Sends no heartbeat while an alert cannot be delivered, because the missing heartbeat is then
   * the only way to notify the owner.
   */
  @Override
  public void beat(String cluster) {
    Optional<Webhook> url =
        WatchSpec.read(home, cluster)
            .filter(spec -> !WatchRecord.read(home, cluster).cannotTell(spec.webhook()))
            .map(WatchSpec::heartbeat)
            .filter(given -> !given.equals(Webhook.NONE));
    if (url.isPresent()) {
      Optional<String> fault = alive(cluster, heartbeat -> url.get().beat(home));
      fault.ifPresent(why -> LOG.warn("The heartbeat of {} is not delivered: {}", cluster, why));
      WatchRecord.read(home, cluster).afterHeartbeat(fault.orElse("")).save(home, cluster);
    }
  }

  @Override
  public void mend(String cluster) {
    if (WatchSpec.read(home, cluster).filter(WatchSpec::mend).isPresent()) {
      onNodes(cluster, starter -> mend(cluster, starter));
    }
  }

  /** Starts or resumes a repair, and does not wait for it to end. */
  private boolean mend(String cluster, RunStarter starter) {
    Situation now = starter.look();
    Watched watched = new Watched(now);
    WatchRecord record = WatchRecord.read(home, cluster);
    if (watched.skip().isPresent()
        || watched.fault().isPresent()
        || watched.occupant().isPresent()) {
      return false;
    }
    if (!record.health().failing()) {
      // The cluster has recovered by itself, so the parked repair only needs to be resumed.
      return parkedRepair(watched).map(runs::resume).orElse(false);
    }
    if (obstacle(watched, record.health(), record.mending()).isPresent()) {
      return false;
    }
    record
        .with(record.mending().tried(record.health(), System.currentTimeMillis()))
        .save(home, cluster);
    try {
      starter.start(REPAIR, now, starter.plan(REPAIR, now), () -> {});
      return true;
    } catch (CannotContinue inTheWay) {
      LOG.info("{} is not repaired now: {}", cluster, inTheWay.getMessage());
      return false;
    }
  }

  private static Optional<Run> parkedRepair(Watched watched) {
    return watched.now().parked().filter(run -> run.kind() == RunKind.MEND);
  }

  /** The last line of an alert. */
  private static String next(Watched watched, WatchSpec spec, Health health, Mending mending) {
    if (!spec.mend()) {
      return watched.occupant().orElse("");
    }
    boolean displaces = watched.now().parked().isPresent() && parkedRepair(watched).isEmpty();
    return obstacle(watched, health, mending)
        .orElse(
            displaces
                ? "Repairing it now. That ends your parked run, whose cause is in strixup history."
                : "Repairing it now.");
  }

  private static Optional<String> obstacle(Watched watched, Health health, Mending mending) {
    if (watched.occupant().isPresent()) {
      return Optional.of(watched.occupant().get() + " No repair starts meanwhile.");
    }
    return watched.changeIsParked()
        ? Optional.of("The repair waits, since one of your changes is parked.")
        : mending.obstacle(health, System.currentTimeMillis());
  }

  @Override
  public void tidy(String cluster) {
    try {
      WatchSpec.read(home, cluster).ifPresent(spec -> runs.watch(cluster).tidy());
    } catch (StatusRuntimeException refused) {
      LOG.warn("The earlier checks of {} cannot be deleted: {}", cluster, refused.toString());
    }
  }

  /** Returns empty if the state folder does not name the nodes. */
  private <T> Optional<T> onNodes(String cluster, Function<RunStarter, T> work) {
    return alive(
        cluster,
        heartbeat ->
            Known.read(new ClusterFolder(home, cluster))
                .map(Known::file)
                .or(() -> earlier().file(cluster))
                .map(file -> onNodes(file, heartbeat, work)));
  }

  private <T> T onNodes(Cluster file, Heartbeat heartbeat, Function<RunStarter, T> work) {
    return bundles.withAll(
        modules ->
            logins.during(
                Manifest.of(file),
                access ->
                    work.apply(
                        new RunStarter(
                            home,
                            access,
                            modules,
                            new Unattended(this, access, modules, heartbeat)))));
  }

  /** Runs the work while sending activity heartbeats to Temporal. */
  private <T> T alive(String cluster, Function<Heartbeat, T> work) {
    try (Heartbeat heartbeat = new Heartbeat(Activity.getExecutionContext(), cluster, timer)) {
      return work.apply(heartbeat);
    }
  }

  private EarlierStates earlier() {
    return new EarlierStates(home, Optional.of(runs.earlier()));
  }

  private record Unattended(
      WatchActivities watch,
      ClusterAccess access,
      Map<String, ModuleContents> modules,
      Heartbeat heartbeat)
      implements RunStarter.Client {
    @Override
    public <T> T ask(Function<Runs, T> question) {
      return question.apply(watch.runs);
    }

    @Override
    public Situation look() {
      return watch.runs.situation(
          new RecordView(
              watch.home, access, modules, () -> watch.earlier().read(access.cluster())));
    }

    @Override
    public void say(String line) {
      LOG.info("{}", line);
    }

    @Override
    public void sleep(Duration time) {
      heartbeat.sleep(time);
    }
  }
}
