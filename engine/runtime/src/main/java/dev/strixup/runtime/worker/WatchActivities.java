package dev.strixup.runtime.worker;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.Known;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.runs.EarlierStates;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunPlanner;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.watch.Alert;
import dev.strixup.runtime.watch.Health;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Watched;
import dev.strixup.workflows.watch.WatchCalls;
import io.grpc.StatusRuntimeException;
import io.temporal.activity.Activity;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The activities of a check. They need no signature: whoever starts one can only have done sooner
 * what the owner has asked for.
 */
record WatchActivities(
    Home home, Bundles bundles, Runs runs, KeptLogins logins, ScheduledExecutorService timer)
    implements WatchCalls {
  private static final Logger LOG = LoggerFactory.getLogger(WatchActivities.class);
  private static final Duration SECOND_LOOK = Duration.ofSeconds(5);
  private static final Request REPAIR = new Request.Again(RunKind.MEND);

  @Override
  public Look look(String cluster) {
    long began = System.currentTimeMillis();
    return perform(cluster, (spec, starter) -> look(cluster, spec, began, starter))
        .orElse(new Look("not watched", false, false));
  }

  private Look look(String cluster, WatchSpec spec, long began, RunStarter starter) {
    Watched watched = new Watched(starter.look());
    WatchRecord record = WatchRecord.read(home, cluster);
    Optional<Run> mended = watched.now().latest().filter(run -> run.kind() == RunKind.MEND);
    if (mended.filter(run -> run.status().reboots() > 0).isPresent()) {
      record = record.with(record.mending().rebootedBy(mended.get().status().since()));
    }
    if (watched.skip().isPresent()) {
      return skipped(record, cluster, began, watched.skip().get());
    }
    Health health = health(watched, starter);
    // One lost packet is no reason to wake anybody.
    if (health.failing() && !record.health().failing()) {
      starter.client().sleep(SECOND_LOOK);
      health = health(watched, starter);
    }
    if (!new Watched(starter.look()).unmovedSince(watched)) {
      return skipped(record, cluster, began, "a run began meanwhile");
    }
    starter.client().sleep(Duration.ZERO);
    record = record.finding(began, health).save(home, cluster);
    boolean mend =
        spec.mend()
            && (health.failing()
                ? obstacle(watched, record).isEmpty()
                : parkedRepair(watched).isPresent());
    return new Look(record.state(), record.owes(spec.webhook()), mend);
  }

  private Look skipped(WatchRecord record, String cluster, long began, String why) {
    return new Look(
        record.skipping(began, why).save(home, cluster).state() + ": " + why, false, false);
  }

  private static Health health(Watched watched, RunStarter starter) {
    try {
      Situation now = watched.now();
      Cluster good =
          new RunPlanner(now.view(), starter.access(), starter.modules())
              .replanned(now.states().lastGood().orElseThrow())
              .at(now.states().owed());
      // No step of the last good state can judge nodes that have left it on purpose.
      Manifest checked = Manifest.of(watched.changeIsParked() ? good.with(List.of()) : good);
      return Health.of(starter.access().to(checked.asRepair()), starter.modules());
    } catch (RuntimeException | LinkageError thrown) {
      return Health.unknown(watched.now().cluster(), StepErrors.explain(thrown, "of a module"));
    }
  }

  @Override
  public void tell(String cluster) {
    perform(
        cluster,
        (spec, starter) -> {
          WatchRecord record = WatchRecord.read(home, cluster);
          if (!record.owes(spec.webhook())) {
            return record;
          }
          String next = spec.mend() ? intent(new Watched(starter.look()), record) : "";
          Optional<String> fault =
              spec.webhook().post(new Alert(cluster, record.health().errors(), next), home);
          fault.ifPresent(why -> LOG.warn("The alert about {} is not delivered: {}", cluster, why));
          return fault.map(record::untold).orElse(record.told(spec.webhook())).save(home, cluster);
        });
  }

  @Override
  public void mend(String cluster) {
    perform(cluster, (spec, starter) -> spec.mend() && mend(cluster, starter));
  }

  /** The run goes on by itself, and checks are skipped until it has ended. */
  private boolean mend(String cluster, RunStarter starter) {
    Situation now = starter.look();
    Watched watched = new Watched(now);
    WatchRecord record = WatchRecord.read(home, cluster);
    if (watched.skip().isPresent() || now.view().foreign().isPresent()) {
      return false;
    }
    if (!record.health().failing()) {
      // The cluster has recovered by itself, so the parked repair has only to notice that.
      return parkedRepair(watched).map(runs::resume).orElse(false);
    }
    if (obstacle(watched, record).isPresent()) {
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

  private static String intent(Watched watched, WatchRecord record) {
    boolean displaces = watched.now().parked().isPresent() && parkedRepair(watched).isEmpty();
    return obstacle(watched, record)
        .orElse(
            displaces
                ? "Repairing it now. That ends your parked run, whose cause is in strixup history."
                : "Repairing it now.");
  }

  private static Optional<String> obstacle(Watched watched, WatchRecord record) {
    if (watched.now().states().lastApplied().filter(Applied::removing).isPresent()) {
      return Optional.of(
          "The repair waits, since a down of yours has not finished. Run it again, or apply.");
    }
    return watched.changeIsParked()
        ? Optional.of("The repair waits, since a change of yours is parked.")
        : record.mending().obstacle(record.health(), System.currentTimeMillis());
  }

  @Override
  public void tidy(String cluster) {
    try {
      WatchSpec.read(home, cluster).ifPresent(spec -> runs.watch(cluster).tidy());
    } catch (StatusRuntimeException refused) {
      LOG.warn("The earlier checks of {} cannot be deleted: {}", cluster, refused.toString());
    }
  }

  /** Nothing if the cluster is not watched. */
  private <T> Optional<T> perform(String cluster, BiFunction<WatchSpec, RunStarter, T> work) {
    try (Heartbeat heartbeat = new Heartbeat(Activity.getExecutionContext(), cluster, timer)) {
      return WatchSpec.read(home, cluster)
          .map(
              spec ->
                  bundles.withAll(
                      modules ->
                          logins.during(
                              Manifest.of(file(cluster)),
                              access ->
                                  work.apply(
                                      spec,
                                      new RunStarter(
                                          home,
                                          access,
                                          modules,
                                          new Unattended(this, access, modules, heartbeat))))));
    }
  }

  private Cluster file(String cluster) {
    return Known.read(new ClusterFolder(home, cluster))
        .map(Known::file)
        .or(() -> earlier().file(cluster))
        .orElseThrow(
            () ->
                ApplicationFailure.newNonRetryableFailure(
                    "The state folder no longer names the nodes. Run strixup watch --every again.",
                    "NoNodes"));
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
