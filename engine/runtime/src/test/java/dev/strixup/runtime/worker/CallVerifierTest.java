package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.ssh.Endpoint;
import dev.strixup.workflows.BringUp;
import dev.strixup.workflows.BringUpWorkflow;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Facts;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.RunState;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.testing.TestWorkflowEnvironment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Each call here is what someone with the Temporal port, and without the key, could put together.
 */
@Timeout(60)
class CallVerifierTest {
  private static final Signatures OWNER = new Signatures("o".repeat(32));
  private static final Signatures STRANGER = new Signatures("s".repeat(32));

  private final TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance();
  private final CallVerifier verifier = new CallVerifier(temporal.getWorkflowClient(), OWNER);
  private final Cluster cluster = cluster("wanted");
  private WorkflowExecution run;
  private String seal;

  @BeforeEach
  void start() {
    // With no activity worker the run's calls stay pending, and nothing is dialled.
    temporal
        .newWorker("queue", WorkerProcess.options())
        .registerWorkflowImplementationTypes(BringUpWorkflow.class);
    temporal.start();
    run = start("attic", cluster);
    seal = OWNER.plan("attic", run.getRunId(), digest(cluster));
  }

  @AfterEach
  void stop() {
    temporal.close();
  }

  @Test
  void whatTheOwnerSealedIsAllowed() {
    assertThat(verifier.check(run, "a.reads", call(cluster, seal, 0, fact(0, "x"), fact(1, "y"))))
        .isEqualTo(Manifest.of(cluster));
    assertThat(verifier.check(run, Call.NODE, reboot("boot", OWNER.reboot(seal, 0, "boot"))))
        .isEqualTo(Manifest.of(cluster));
  }

  @Test
  void aPlanSealedWithAnotherKeyIsRefused() {
    refused(
        "the plan",
        run,
        "a.gives",
        call(cluster, STRANGER.plan("attic", run.getRunId(), digest(cluster)), 0));
  }

  @Test
  void aSealCopiedIntoAnotherRunIsRefused() {
    verifier.check(run, "a.gives", call(cluster, seal, 0));
    temporal.getWorkflowClient().newUntypedWorkflowStub("attic").terminate("to start another");
    refused("the plan", start("attic", cluster), "a.gives", call(cluster, seal, 0));
  }

  @Test
  void otherSettingsUnderTheOwnersSealAreRefused() {
    Cluster forged = cluster("forged");
    refused("the plan", run, "a.gives", call(forged, seal, 0));
    submit(Runs.stub(temporal.getWorkflowClient(), run), forged);
    while (!Runs.stub(temporal.getWorkflowClient(), run)
        .query("manifest", String.class)
        .contains("forged")) {
      Parallel.sleep(Duration.ofMillis(10));
    }
    refused("the manifest", run, "a.gives", call(cluster, seal, 0));
  }

  @Test
  void theOwnersPlanWithAStepLeftOutIsRefused() {
    String shortened = Plan.order(cluster.nodeNames(), cluster.steps().subList(0, 1));
    refused(
        "the order of steps",
        run,
        "a.gives",
        new Call(
            Call.Verb.APPLY,
            digest(cluster),
            seal,
            shortened,
            0,
            "n0",
            List.of(),
            List.of(),
            "",
            ""));
  }

  @Test
  void aStepOrNodeOutsideThePlanIsRefused() {
    refused("the step", run, "b.other", call(cluster, seal, 0));
    refused("the step", run, "a.reads", call(cluster, seal, 1, fact(0, "x"), fact(1, "y")));
    refused("the node", run, "a.gives", call(cluster, seal, 2));
  }

  @Test
  void factsThatAreAlteredMovedOrWithheldAreRefused() {
    Facts altered =
        new Facts("a.gives", 1, new TreeMap<>(Map.of("address", "mine")), fact(1, "y").seal());
    Facts moved = new Facts("a.gives", 1, fact(0, "x").values(), fact(0, "x").seal());
    refused("a fact", run, "a.reads", call(cluster, seal, 0, fact(0, "x"), altered));
    refused("a fact", run, "a.reads", call(cluster, seal, 0, fact(0, "x"), moved));
    refused("the set of facts", run, "a.reads", call(cluster, seal, 0, fact(0, "x")));
  }

  @Test
  void aRebootThatNoStepAskedForInThatBootIsRefused() {
    refused("the reboot", run, Call.NODE, reboot("boot", ""));
    refused("the reboot", run, Call.NODE, reboot("next boot", OWNER.reboot(seal, 0, "boot")));
  }

  private void refused(String what, WorkflowExecution execution, String type, Call call) {
    ApplicationFailure failure =
        catchThrowableOfType(ApplicationFailure.class, () -> verifier.check(execution, type, call));
    assertThat(failure.getOriginalMessage()).contains(what + " was not authenticated");
    assertThat(failure.isNonRetryable()).isTrue();
  }

  private WorkflowExecution start(String name, Cluster planned) {
    WorkflowStub stub =
        temporal
            .getWorkflowClient()
            .newUntypedWorkflowStub(
                BringUp.TYPE,
                WorkflowOptions.newBuilder().setWorkflowId(name).setTaskQueue("queue").build());
    WorkflowExecution started = stub.start(new RunState());
    submit(stub, planned);
    while (stub.query("manifest", String.class).isEmpty()) {
      Parallel.sleep(Duration.ofMillis(10));
    }
    return started;
  }

  private static void submit(WorkflowStub stub, Cluster planned) {
    stub.signal(
        "submit",
        new Plan(planned.nodeNames(), planned.steps(), Json.write(planned), digest(planned), ""));
  }

  private Facts fact(int node, String address) {
    SortedMap<String, String> values = new TreeMap<>(Map.of("address", address));
    return new Facts("a.gives", node, values, OWNER.facts(seal, "a.gives", node, values));
  }

  private Call reboot(String bootId, String permit) {
    return new Call(
        Call.Verb.REBOOT,
        digest(cluster),
        seal,
        order(cluster),
        0,
        "n0",
        List.of(),
        List.of(),
        bootId,
        permit);
  }

  private static Call call(Cluster planned, String seal, int node, Facts... facts) {
    return new Call(
        Call.Verb.APPLY,
        digest(planned),
        seal,
        order(planned),
        node,
        "n" + node,
        List.of(facts),
        List.of(),
        "",
        "");
  }

  private static String order(Cluster planned) {
    return Plan.order(planned.nodeNames(), planned.steps());
  }

  private static String digest(Cluster planned) {
    return Checksum.of(Json.write(planned));
  }

  private static Cluster cluster(String setting) {
    Endpoint nowhere =
        new Endpoint(
            "n",
            "n.invalid",
            22,
            "ops",
            List.of(),
            "/",
            List.of(),
            List.of(),
            false,
            "",
            List.of(),
            "",
            false,
            false);
    return new Cluster(
        "attic",
        "/",
        List.of(new Cluster.Member("n0", nowhere), new Cluster.Member("n1", nowhere)),
        Map.of("a", Map.of("key", setting)),
        List.of(),
        List.of(
            new Plan.Entry("a.gives", List.of(0, 1), List.of(), List.of()),
            new Plan.Entry("a.reads", List.of(0), List.of("a.gives"), List.of("a.gives"))));
  }
}
