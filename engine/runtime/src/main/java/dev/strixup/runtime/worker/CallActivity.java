package dev.strixup.runtime.worker;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.record.Recorder;
import dev.strixup.runtime.record.Superseded;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.ssh.Refusal;
import dev.strixup.ssh.RefusalClock;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.watch.WatchCalls;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.activity.ActivityInfo;
import io.temporal.activity.DynamicActivity;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.ActivityCompletionException;
import io.temporal.client.WorkflowClient;
import io.temporal.common.converter.EncodedValues;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * The activity that performs every call of a run. Its type is the step's id, so that the Temporal
 * UI reads like the plan.
 */
public final class CallActivity implements DynamicActivity, AutoCloseable {
  /**
   * A node that is starting or stopping briefly refuses logins, with errors that look permanent.
   */
  private static final Duration REFUSAL_GRACE = Duration.ofSeconds(15);

  private static final Duration REBOOT_REFUSAL_GRACE = Duration.ofMinutes(5);

  private final Home home;
  private final Bundles bundles;
  private final WorkflowClient client;
  private final Signatures signatures;
  private final CallVerifier verifier;
  private final Crashes crashes;
  private final KeptLogins logins;
  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(4);
  private final Leases leases;

  public CallActivity(Home home, Bundles bundles, WorkflowClient client) {
    this.home = home;
    this.bundles = bundles;
    this.client = client;
    signatures = new Signatures(home.key());
    logins = new KeptLogins(home);
    leases = new Leases(home, timer);
    crashes = new Crashes(home);
    verifier = new CallVerifier(client, signatures);
  }

  @Override
  public Object execute(EncodedValues arguments) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    ActivityInfo info = context.getInfo();
    Call call = arguments.get(0, Call.class);
    String type = info.getActivityType();
    WorkflowExecution run =
        WorkflowExecution.newBuilder()
            .setWorkflowId(info.getWorkflowId())
            .setRunId(info.getWorkflowRunId())
            .build();
    try (Heartbeat heartbeat = new Heartbeat(context, call.nodeName(), timer)) {
      return logins.during(
          verifier.check(run, type, call),
          access ->
              leases.renewing(
                  access,
                  access.manifest().run(),
                  () -> perform(info, EarlierPlans.complete(access, bundles), call, heartbeat)));
    }
  }

  private Object perform(ActivityInfo info, ClusterAccess access, Call call, Heartbeat heartbeat) {
    heartbeat.blank(access.secrets());
    if (call.verb().sweeps()) {
      // After a crash, skip this inspection. The steps' own calls will show which step caused it.
      return crashes.struck(info.getAttempt())
          ? new InitialInspection(List.of())
          : new InitialInspectionCall(access, call, signatures, heartbeat, bundles).get();
    }
    CallReport report = new CallReport(call, info.getActivityType(), signatures, access.secrets());
    Supplier<Optional<Outcome>> attempt =
        leased(info, access, call, attempt(info, access, call, report, heartbeat));
    return crashes
        .tooMany(info.getWorkflowRunId() + info.getActivityId(), info.getAttempt())
        .map(report::needsOperator)
        .orElseGet(() -> persist(attempt, call, report, heartbeat));
  }

  private Supplier<Optional<Outcome>> attempt(
      ActivityInfo info, ClusterAccess access, Call call, CallReport report, Heartbeat heartbeat) {
    if (call.verb() == Call.Verb.REACH) {
      return () -> Optional.of(report.up(access.connect(call.node())));
    }
    if (call.verb() == Call.Verb.REBOOT) {
      return new RebootCall(access, call, report, heartbeat, home, bundles);
    }
    boolean repeated = info.getAttempt() > 1;
    Optional<OneOff> oneOff = OneOff.of(report.step());
    if (oneOff.isEmpty()) {
      return new StepCall(access, call, report, heartbeat, bundles, repeated);
    }
    if (oneOff.get().teardown()) {
      return new TeardownCall(access, call, report, heartbeat, bundles);
    }
    if (oneOff.get() == OneOff.RESTART_IN_PLACE) {
      return new RestartInPlaceCall(access, call, report, heartbeat, bundles);
    }
    Manifest.Arguments arguments = requireNonNull(access.manifest().arguments());
    return switch (oneOff.get()) {
      case POWER_OFF ->
          new PowerOffCall(access, arguments, call, report, heartbeat, bundles, repeated);
      case PRUNE -> new PruneCall(access, arguments, call, report, heartbeat, bundles);
      default -> () -> Optional.of(report.ending(arguments, access.connect(call.node())));
    };
  }

  /** A call that changes a node first takes the lease, and notes that in the cluster's record. */
  private Supplier<Optional<Outcome>> leased(
      ActivityInfo info, ClusterAccess access, Call call, Supplier<Optional<Outcome>> attempt) {
    Runnable requireCurrent = leases.supersessionCheck(access);
    boolean changes = call.verb() == Call.Verb.APPLY || call.verb() == Call.Verb.REBOOT;
    return () -> {
      requireCurrent.run();
      if (changes && info.getActivityType().equals(OneOff.POWER_OFF.id())) {
        Recorder.finishEarly(home, access);
      } else if (changes) {
        leases.take(access, info.getWorkflowRunId());
      }
      try {
        return attempt.get();
      } catch (ConnectionLost lost) {
        if (lost.getCause() instanceof NodeLock.NotLeased) {
          leases.lost(access);
        }
        throw lost;
      }
    };
  }

  /** Repeats the attempt until it has an outcome, waiting indefinitely for an unreachable node. */
  private static Outcome persist(
      Supplier<Optional<Outcome>> attempt, Call call, CallReport report, Heartbeat heartbeat) {
    Duration grace = call.verb() == Call.Verb.REBOOT ? REBOOT_REFUSAL_GRACE : REFUSAL_GRACE;
    RefusalClock refusals = new RefusalClock(grace);
    Instant lastTry = Instant.now();
    while (true) {
      Instant thisTry = Instant.now();
      try {
        Optional<Outcome> outcome = attempt.get();
        if (outcome.isPresent()) {
          return outcome.get();
        }
        refusals.reset();
      } catch (ConnectionLost lost) {
        heartbeat.away(String.valueOf(lost.getMessage()));
        refusals.reset();
      } catch (Refusal refusal) {
        Optional<Refusal> lasting = refusals.refused(refusal, Instant.now());
        if (lasting.isPresent()) {
          return report.needsOperator(lasting.get().problem());
        }
        heartbeat.away(refusal.problem().problem());
        heartbeat.sleep(KeptLogins.REFUSAL_PAUSE);
      } catch (Superseded superseded) {
        return report.needsOperator(superseded.problem());
      } catch (StepFailure failure) {
        return report.needsOperator(failure.problem());
      } catch (ActivityCompletionException | CancellationException calledOff) {
        throw calledOff;
      } catch (RuntimeException fault) {
        LoggerFactory.getLogger(CallActivity.class).error("A call failed", fault);
        return report.needsOperator(
            new Problem(
                "The worker met a fault that it did not expect",
                fault.toString(),
                "See worker.log in the state folder's logs."));
      }
      // The node was still busy when this attempt began, so the wait until then counts as its time.
      report.spent(Duration.between(lastTry, thisTry));
      lastTry = thisTry;
      heartbeat.pause(Duration.between(thisTry, Instant.now()));
    }
  }

  public KeptLogins logins() {
    return logins;
  }

  /** The activities on the owner's queue. */
  Object[] activities() {
    HeadCalls head = new HeadCalls(logins, leases, timer);
    RunActivities run = new RunActivities(home, bundles, signatures, head, crashes);
    return new Object[] {
      this,
      run,
      new SearchActivities(run),
      new BenchActivities(home, bundles, signatures, head),
      new EarlierTrialActivities(client, new Runs(client, home), run)
    };
  }

  WatchCalls watchCalls() {
    return new WatchActivities(home, bundles, new Runs(client, home), logins, timer);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    logins.close();
  }
}
