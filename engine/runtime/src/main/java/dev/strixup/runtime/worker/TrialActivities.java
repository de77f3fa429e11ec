package dev.strixup.runtime.worker;

import static java.util.stream.Collectors.toMap;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.bench.Loads;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.trial.Trial;
import dev.strixup.workflows.trial.TrialCalls;
import dev.strixup.workflows.trial.TrialSpec;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityInfo;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowStub;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The activities of a trial. Only an order that the owner sealed for it reaches a node. */
record TrialActivities(
    WorkflowClient client, Bundles bundles, Signatures signatures, HeadCalls head)
    implements TrialCalls {
  private static final int RUNS = 3;

  @Override
  public void handOver(TrialSpec order, TrialSpec.Stage stage, String childRunId) {
    Cluster manifest = verified(order, stage);
    WorkflowStub child = child(manifest, childRunId);
    try {
      child.signal("submit", Runs.plan(manifest, childRunId, signatures));
    } catch (WorkflowNotFoundException ended) {
      // An earlier attempt has got through, or the child was ended from outside.
    }
  }

  @Override
  public void cancelBringUp() {
    try {
      client.newUntypedWorkflowStub(cluster()).cancel();
    } catch (WorkflowNotFoundException ended) {
      // So much the better.
    }
  }

  @Override
  public Status lastStatus(String childRunId) {
    return new Runs(client, signatures).find(cluster(), childRunId).status();
  }

  private static String cluster() {
    return Trial.cluster(Activity.getExecutionContext().getInfo().getWorkflowId());
  }

  @Override
  public boolean serving(TrialSpec order) {
    return head.once(
        verified(order, TrialSpec.Stage.BACK),
        (access, heartbeat) -> withModules(access, live -> live.serving().orElse(true)));
  }

  @Override
  public @Nullable BenchPlan benchPlan(TrialSpec order, TrialSpec.Stage stage) {
    Cluster cluster = verified(order, stage);
    Optional<BenchPlan> plan =
        head.patiently(
            cluster, "of a module", (access, heartbeat) -> withModules(access, this::plan));
    return plan.map(it -> it.sealed(signatures.bench(it))).orElse(null);
  }

  /** Nothing while the server does not answer. */
  private Optional<Optional<BenchPlan>> plan(LiveState live) {
    if (!ServedModel.offered(live.access(), live.subjects())) {
      return Optional.of(Optional.empty());
    }

    ClusterAccess access = live.access();
    Optional<BenchPlan> plan =
        ServedModel.of(access, live.subjects())
            .map(
                model ->
                    model.plan(access.cluster(), true, List.of(Loads.brief(model.served())), RUNS));
    return plan.isPresent() ? Optional.of(plan) : Optional.empty();
  }

  private <T> T withModules(ClusterAccess access, Function<LiveState, T> work) {
    List<Revision> leased = bundles.leaseAll();
    try {
      return work.apply(
          new LiveState(
              access, leased.stream().collect(toMap(Revision::module, Revision::contents))));
    } finally {
      leased.forEach(Revision::close);
    }
  }

  private WorkflowStub child(Cluster manifest, String runId) {
    WorkflowStub child =
        Runs.stub(
            client,
            WorkflowExecution.newBuilder().setWorkflowId(manifest.name()).setRunId(runId).build());
    WorkflowExecution parent = child.describe().getParentExecution();
    String trial = Activity.getExecutionContext().getInfo().getWorkflowRunId();
    CallVerifier.require(parent != null && parent.getRunId().equals(trial), "the child");
    return child;
  }

  private Cluster verified(TrialSpec order, TrialSpec.Stage stage) {
    ActivityInfo info = Activity.getExecutionContext().getInfo();
    String seal = signatures.order(info.getWorkflowId(), info.getWorkflowRunId(), order);
    CallVerifier.require(Signatures.same(seal, String.valueOf(order.seal())), "the order");
    Cluster manifest =
        Json.read(stage == TrialSpec.Stage.BACK ? order.back() : order.next(), Cluster.class);
    return manifest.at(manifest.versions(), stage == TrialSpec.Stage.ON_TRIAL);
  }
}
