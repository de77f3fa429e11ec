package dev.strixup.runtime.worker;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Facts;
import dev.strixup.workflows.Plan;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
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
  private final Map<List<String>, Cluster> verified = new LinkedHashMap<>();

  CallVerifier(WorkflowClient client, Signatures signatures) {
    this.client = client;
    this.signatures = signatures;
  }

  /** Returns the cluster to act on, or fails the activity for good. */
  Cluster check(WorkflowExecution run, String type, Call call) {
    Cluster cluster = manifest(run, call);
    require(
        Plan.order(cluster.nodeNames(), cluster.steps()).equals(call.order()),
        "the order of steps");
    if (call.verb().sweeps()) {
      return cluster;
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
    return cluster;
  }

  private void checkStep(Cluster cluster, String type, Call call) {
    Plan.Entry step =
        cluster.steps().stream()
            .filter(entry -> entry.id().equals(type) && entry.nodes().contains(call.node()))
            .findFirst()
            .orElseThrow(() -> refuse("the step"));
    // A fact that is withheld steers a step as surely as one that is forged.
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

  private synchronized Cluster manifest(WorkflowExecution run, Call call) {
    List<String> key = List.of(run.getRunId(), call.digest(), call.seal());
    Cluster cluster = verified.get(key);
    if (cluster == null) {
      WorkflowStub stub = Runs.stub(client, run);
      String expected = signatures.plan(run.getWorkflowId(), Runs.firstRunId(stub), call.digest());
      require(Signatures.same(expected, call.seal()), "the plan");
      String manifest = stub.query("manifest", String.class);
      require(Checksum.of(manifest).equals(call.digest()), "the manifest");
      cluster = Json.read(manifest, Cluster.class);
      if (verified.size() == REMEMBERED) {
        verified.remove(verified.keySet().iterator().next());
      }
      verified.put(key, cluster);
    }
    return cluster;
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
