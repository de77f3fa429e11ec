package dev.strixup.runtime.worker;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.runs.RunReader;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Facts;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.trial.TrialStatus;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Decides whether a call is one that the owner gave to this run. */
final class CallVerifier {
  private static final int REMEMBERED = 32;

  private final WorkflowClient client;
  private final Signatures signatures;
  private final Map<List<String>, Manifest> verified = new LinkedHashMap<>();

  CallVerifier(WorkflowClient client, Signatures signatures) {
    this.client = client;
    this.signatures = signatures;
  }

  /** Returns the manifest to act on, or fails the activity without a retry. */
  Manifest check(WorkflowExecution run, String type, Call call) {
    Manifest manifest = manifest(run, call);
    Cluster cluster = manifest.cluster();
    require(
        Plan.order(cluster.nodeNames(), cluster.steps()).equals(call.order()),
        "the order of steps");
    if (call.verb().sweeps()) {
      return manifest;
    }
    require(
        call.node() >= 0
            && call.node() < cluster.nodes().size()
            && cluster.nodeNames().get(call.node()).equals(call.nodeName()),
        "the node");
    if (call.verb() == Call.Verb.REBOOT) {
      require(
          Signatures.same(
              signatures.reboot(call.seal(), call.node(), call.bootId()), call.permit()),
          "the reboot");
    } else if (call.verb() != Call.Verb.REACH) {
      checkStep(cluster, type, call);
    }
    return manifest;
  }

  private void checkStep(Cluster cluster, String type, Call call) {
    Plan.Entry step =
        cluster.steps().stream()
            .filter(entry -> entry.id().equals(type) && entry.nodes().contains(call.node()))
            .findFirst()
            .orElseThrow(() -> refuse("the step"));
    // Omitting a fact can mislead a step as much as forging one.
    List<List<Object>> due =
        cluster.steps().stream()
            .filter(source -> step.sources().contains(source.id()))
            .flatMap(
                source -> source.nodes().stream().map(node -> List.<Object>of(source.id(), node)))
            .toList();
    require(
        due.equals(call.facts().stream().map(f -> List.<Object>of(f.step(), f.node())).toList()),
        "the set of facts");
    for (Facts facts : call.facts()) {
      String seal = signatures.facts(call.seal(), facts.step(), facts.node(), facts.values());
      require(Signatures.same(seal, facts.seal()), "a fact");
    }
  }

  private synchronized Manifest manifest(WorkflowExecution run, Call call) {
    List<String> key = List.of(run.getRunId(), call.digest(), call.seal());
    Manifest manifest = verified.get(key);
    if (manifest == null) {
      WorkflowStub stub = Runs.stub(client, run);
      require(Signatures.same(seal(stub.describe(), call.digest()), call.seal()), "the plan");
      String text = stub.query("manifest", String.class);
      require(Checksum.of(text).equals(call.digest()), "the manifest");
      manifest = Json.read(text, Manifest.class);
      if (verified.size() == REMEMBERED) {
        verified.remove(verified.keySet().iterator().next());
      }
      verified.put(key, manifest);
    }
    return manifest;
  }

  /**
   * Returns the expected signature. A plan is signed for the bring-up's parent run, and is valid
   * only while that run waits for the bring-up. In strixup 0.1.0 it was signed for the bring-up's
   * first execution, whose id survives a reset.
   */
  private String seal(WorkflowExecutionDescription bringUp, String digest) {
    String id = bringUp.getExecution().getWorkflowId();
    WorkflowExecution parent = bringUp.getParentExecution();
    if (parent == null || !id.contains("/")) {
      require(!wasReset(bringUp.getExecution()), "a reset");
      return signatures.plan(id, RunReader.firstRunId(bringUp), digest);
    }
    WorkflowExecutionDescription run = Runs.stub(client, parent).describe();
    require(
        run.getCloseTime() == null
            && id.equals(Runs.stub(client, parent).query("status", TrialStatus.class).childId()),
        "a bring-up that has ended");
    return signatures.plan(parent.getWorkflowId(), parent.getRunId(), digest);
  }

  private boolean wasReset(WorkflowExecution run) {
    return client
        .streamHistory(run.getWorkflowId(), run.getRunId())
        .limit(1)
        .map(
            start -> start.getWorkflowExecutionStartedEventAttributes().getOriginalExecutionRunId())
        .anyMatch(original -> !original.isEmpty() && !original.equals(run.getRunId()));
  }

  static void require(boolean holds, String what) {
    if (!holds) {
      throw refuse(what);
    }
  }

  private static ApplicationFailure refuse(String what) {
    return ApplicationFailure.newNonRetryableFailure(
        "Refused: " + what + " was not authenticated for this run with this worker's key",
        "Unauthenticated");
  }
}
