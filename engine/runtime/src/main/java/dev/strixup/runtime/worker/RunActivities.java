package dev.strixup.runtime.worker;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.bench.Loads;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.record.Recorder;
import dev.strixup.runtime.record.Superseded;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.trial.RunCalls;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.trial.TrialStatus;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityInfo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The activities of a run itself. Only a spec that the owner signed for it reaches a node. */
record RunActivities(
    Home home, Bundles bundles, Signatures signatures, HeadCalls head, Crashes crashes)
    implements RunCalls {
  private static final int BENCH_RUNS = 3;
  private static final Duration LONGEST_RECORDING = Duration.ofSeconds(90);

  @Override
  public Checked check(TrialSpec spec) {
    Manifest manifest = verified(spec, TrialSpec.Stage.NEXT);
    Cluster cluster = manifest.cluster();
    // After a crash, skip this inspection. The bring-up's own calls will show which step caused it.
    InitialInspection inspection =
        crashes.struck(Activity.getExecutionContext().getInfo().getAttempt())
            ? new InitialInspection(List.of())
            : head.reading(
                manifest,
                (access, heartbeat) ->
                    new InitialInspectionCall(
                            access, Call.toAll(spec.seal()), signatures, heartbeat, bundles)
                        .get());
    return new Checked(cluster.nodeNames(), cluster.steps(), inspection);
  }

  @Override
  public Plan plan(TrialSpec spec, TrialSpec.Stage stage) {
    ActivityInfo info = Activity.getExecutionContext().getInfo();
    return plan(verified(spec, stage), info.getWorkflowId(), info.getWorkflowRunId());
  }

  Plan plan(Manifest manifest, String workflowId, String runId) {
    String text = Json.write(manifest);
    String digest = Checksum.of(text);
    Cluster cluster = manifest.cluster();
    return new Plan(
        cluster.nodeNames(),
        cluster.steps(),
        text,
        digest,
        signatures.plan(workflowId, runId, digest));
  }

  @Override
  public boolean serving(TrialSpec spec) {
    return head.once(
        verified(spec, TrialSpec.Stage.BACK),
        (access, heartbeat) -> withModules(access, live -> live.serving().orElse(true)));
  }

  @Override
  public boolean replaced(TrialSpec spec) {
    return head.once(
        verified(spec, TrialSpec.Stage.BACK),
        (access, heartbeat) ->
            bundles
                .withAll(
                    modules ->
                        DryRun.of(access, modules, DryRun.Reach.AS_FAR_AS_POSSIBLE, Set.of()))
                .stream()
                .filter(inspected -> spec.displacing().contains(inspected.step()))
                .anyMatch(
                    inspected -> !(inspected.finding().orElse(null) instanceof Finding.Satisfied)));
  }

  @Override
  public @Nullable BenchPlan benchPlan(TrialSpec spec, TrialSpec.Stage stage) {
    Versions moving = verified(spec, TrialSpec.Stage.NEXT).cluster().versions();
    Optional<BenchPlan> plan =
        head.patiently(
            verified(spec, stage),
            "of a module",
            (access, heartbeat) -> withModules(access, live -> benchPlan(live, moving)));
    return plan.map(it -> it.sealed(signatures.bench(it))).orElse(null);
  }

  /** Returns empty while the server does not answer. */
  private Optional<Optional<BenchPlan>> benchPlan(LiveState live, Versions moving) {
    Optional<ClusterAccess> server = ServedModel.forTrial(live, moving);
    if (server.isEmpty()) {
      return Optional.of(Optional.empty());
    }
    Manifest whole = live.access().manifest();
    Optional<BenchPlan> plan =
        ServedModel.of(server.get(), live.of(server.get()).subjects())
            .map(
                model -> model.plan(whole, true, List.of(Loads.brief(model.served())), BENCH_RUNS));
    return plan.isPresent() ? Optional.of(plan) : Optional.empty();
  }

  /** Clients must not wait for a run that has parked or failed. */
  private void releaseClients(ClusterAccess access) {
    try {
      withModules(
          access,
          live -> {
            live.entrances().releaseAll();
            return true;
          });
    } catch (ConnectionLost | Refusal | StepFailure holdsLapseByThemselves) {
      // The record is written next, and that reports an unreachable head.
    }
  }

  @Override
  public List<StoredProblem> record(TrialSpec spec, TrialStatus status) {
    Manifest next = verified(spec, TrialSpec.Stage.NEXT);
    Optional.ofNullable(status.ranking())
        .ifPresent(ranking -> new SearchActivities(this).keep(spec, ranking));
    Versions refuted = status.refuted() ? next.cluster().versions() : Versions.NONE;
    return head.reading(
        status.restored() ? verified(spec, TrialSpec.Stage.BACK) : next,
        (access, heartbeat) -> {
          if (!status.succeeded() && status.own().state() != Status.State.SUPERSEDED) {
            releaseClients(access);
          }
          while (true) {
            try {
              return Recorder.finish(home, access, status, refuted);
            } catch (Superseded superseded) {
              return List.of(superseded.problem());
            } catch (ConnectionLost | Refusal | StepFailure failure) {
              Problem problem = StepErrors.explain(failure, "");
              heartbeat.away(problem.problem());
              if (failure instanceof StepFailure
                  || heartbeat.waited().compareTo(LONGEST_RECORDING) > 0) {
                return List.of(
                    StoredProblems.at("", "record", problem)
                        .prefixed("The run's outcome is not recorded: "));
              }
              heartbeat.sleep(Duration.ofSeconds(1));
            }
          }
        });
  }

  private <T> T withModules(ClusterAccess access, Function<LiveState, T> work) {
    return bundles.withAll(modules -> work.apply(new LiveState(access, modules)));
  }

  /** A run that was reset has a new id, for which nothing is signed. */
  Manifest verified(TrialSpec spec, TrialSpec.Stage stage) {
    ActivityInfo info = Activity.getExecutionContext().getInfo();
    String seal = signatures.spec(info.getWorkflowId(), info.getWorkflowRunId(), spec);
    CallVerifier.require(Signatures.same(seal, String.valueOf(spec.seal())), "the request");
    Manifest manifest = Json.read(spec.manifest(stage), Manifest.class);
    return stage == TrialSpec.Stage.ON_TRIAL ? manifest.asTrial() : manifest;
  }
}
