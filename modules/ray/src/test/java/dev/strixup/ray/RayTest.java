package dev.strixup.ray;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.testkit.FakeServices;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class RayTest {
  private static final String UNIT = ".config/systemd/user/strixup-ray.service";
  private static final String HEAD = "{\"address\": \"192.168.100.1\", \"gpus\": 1}";
  private static final String WORKER = "{\"address\": \"192.168.100.2\", \"gpus\": 1}";

  @TestFactory
  Stream<DynamicTest> theHeadKeepsTheContract() {
    return StepContract.of(() -> scenario(new StartHead()));
  }

  @TestFactory
  Stream<DynamicTest> theWorkersKeepTheContract() {
    return StepContract.of(RayTest::workers);
  }

  @TestFactory
  Stream<DynamicTest> theCountKeepsTheContract() {
    return StepContract.of(() -> listing(HEAD, WORKER));
  }

  @TestFactory
  Stream<DynamicTest> theProofKeepsTheContract() {
    return StepContract.of(RayTest::proof);
  }

  @Test
  void aWorkerGetsTheHeadsTokenAndNoDiffShowsIt() {
    Scenario<RaySettings> scenario = workers();
    assertThat(((Finding.Drift) scenario.inspect(1)).changes())
        .noneMatch(change -> change.diff().contains("s3cret"));
    scenario.converge();
    assertThat(scenario.node(1).files()).containsEntry(Ray.TOKEN, "s3cret");
    assertThat(scenario.node(1).files().get(UNIT))
        .contains(
            "RAY_AUTH_MODE=token",
            "RAY_memory_monitor_refresh_ms=0",
            "RAY_worker_niceness=0",
            "--address=192.168.100.1:6379",
            "--node-ip-address=192.168.100.2",
            "--num-gpus=1");
  }

  @Test
  void aNodeAloneKeepsRayOnLoopback() {
    Scenario<RaySettings> scenario = scenario(new StartHead()).fact("network.address", "127.0.0.1");
    scenario.converge();
    assertThat(scenario.node(0).files().get(UNIT)).contains("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0");
  }

  @Test
  void aNewTokenRestartsTheWorker() {
    Scenario<RaySettings> scenario = workers();
    scenario.converge();
    scenario.node(0).file(Ray.TOKEN, "other");
    scenario.converge();
    assertThat(scenario.applied()).last().isEqualTo("Update and restart strixup-ray");
  }

  @Test
  void anotherPeerChangesTheGuardAndRestartsNothing() {
    Scenario<RaySettings> scenario = scenario(new StartHead());
    scenario.converge();
    scenario.fact(1, "network.address", "192.168.100.9");
    assertThat(((Finding.Drift) scenario.inspect(0)).changes())
        .singleElement()
        .satisfies(
            change -> assertThat(change.diff()).contains("{ 192.168.100.1, 192.168.100.9 }"));
    assertThat(scenario.node(0).state().get("table strixup-ray")).contains("skgid 160120");
  }

  @Test
  void rulesThatWereFlushedAreLoadedAgain() {
    Scenario<RaySettings> scenario = scenario(new StartHead());
    scenario.converge();
    scenario.node(0).state().put("table strixup-ray", "");
    scenario.converge();
    assertThat(scenario.node(0).state().get("table strixup-ray")).contains("drop");
  }

  @Test
  void theRulesAreLoadedAgainWheneverTheNftablesServiceFlushesThem() {
    Scenario<RaySettings> scenario = scenario(new StartHead());
    scenario.converge();
    String load = "=-/usr/sbin/nft -f /etc/strixup-ray.nft";
    Map<String, String> files = scenario.node(0).files();
    assertThat(files.get("/etc/systemd/system/nftables.service.d/strixup-ray-guard.conf"))
        .contains("ExecStartPost" + load, "ExecReload" + load, "ExecStopPost" + load);
    assertThat(files.get("/etc/systemd/system/strixup-ray-guard.service")).doesNotContain("PartOf");
  }

  @Test
  void aPurgeLeavesOnlyWhatTheUserEdited() {
    Scenario<RaySettings> scenario = scenario(new StartHead());
    Set<String> before = Set.copyOf(scenario.node(0).files().keySet());
    scenario.converge();
    scenario.node(0).files().merge(UNIT, "Nice=5\n", String::concat);
    assertThat(scenario.remove(Removal.Depth.PURGE)).singleElement().asString().contains(UNIT);
    assertThat(scenario.node(0).files().keySet())
        .filteredOn(path -> !before.contains(path))
        .containsExactly(UNIT);
    assertThat(scenario.node(0).state()).isEmpty();
  }

  @Test
  void aNodeIsAwaitedWhileItIsMissingListedTwiceOrWithoutItsGpu() {
    for (Scenario<RaySettings> scenario :
        List.of(
            listing(HEAD),
            listing(HEAD, WORKER, WORKER),
            listing(HEAD, WORKER.replace(": 1}", ": 0}")))) {
      assertThat(scenario.inspect(0)).isEqualTo(Finding.waiting("Waiting for Ray on node2"));
    }
  }

  @Test
  void aNodeThatKeepsCrashingParksTheRunWithItsLog() {
    Scenario<RaySettings> scenario = listing(HEAD);
    scenario.node(1).file(UNIT, "ln -sfn abc");
    scenario
        .node(1)
        .state()
        .putAll(Map.of("restarts strixup-ray", "7", "journal", "Version mismatch"));
    assertThat(((Finding.Drift) scenario.inspect(0)).changes())
        .extracting(Change::kind)
        .containsExactly(Change.Kind.INTERRUPTING);
    assertThat(scenario.converge().toString()).contains("does not list node2", "Version mismatch");
  }

  @Test
  void aStoppedWorkerIsNotTheHeadsToRestart() {
    Scenario<RaySettings> scenario = listing(HEAD);
    scenario.node(1).state().clear();
    assertThat(scenario.converge().toString()).contains("strixup-ray does not run on node2");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void theProofIsRepeatedAfterAReboot() {
    Scenario<RaySettings> scenario = proof();
    scenario.converge();
    scenario.node(1).reboot();
    assertThat(((Finding.Drift) scenario.inspect(0)).changes())
        .extracting(Change::kind)
        .containsExactly(Change.Kind.PROOF);
  }

  @Test
  void aFailedProofNamesItsCause() {
    Scenario<RaySettings> scenario = proof();
    scenario
        .node(0)
        .on("container.sh", command -> Program.fails(1, "HIP error: invalid kernel file"));
    assertThat(scenario.converge().toString()).contains("RCCL has no kernels");
  }

  private static Scenario<RaySettings> proof() {
    String result = "all-reduce: {\"ranks\": 2, \"backend\": \"nccl\", \"millis\": 1.5}\n";
    return scenario(new ProveJob())
        .eachNode(node -> node.on("python3", new LocalNode(Path.of("."))::probe))
        .eachNode(node -> node.on("container.sh", command -> Program.prints(result)));
  }

  private static Scenario<RaySettings> workers() {
    Scenario<RaySettings> scenario = scenario(new StartWorkers());
    scenario.node(0).file(Ray.TOKEN, "s3cret");
    return scenario;
  }

  private static Scenario<RaySettings> listing(String... live) {
    String answer = "a warning\nnodes: {\"live\": " + List.of(live) + "}\n";
    return scenario(new CountNodes())
        .eachNode(
            node ->
                node.on("container.sh", command -> Program.prints(answer))
                    .state()
                    .put("started strixup-ray", "abc"));
  }

  private static Scenario<RaySettings> scenario(Step<RaySettings> step) {
    return Scenario.of(step, new RaySettings(6379, Map.of()), 2)
        .fact("toolbox.image", "registry.test/vllm@sha256:a")
        .fact("toolbox.accelerator", "rocm")
        .fact("network.transport", "roce")
        .fact(0, "network.address", "192.168.100.1")
        .fact(1, "network.address", "192.168.100.2")
        .eachNode(FakeServices::install)
        .eachNode(
            node ->
                node.on(
                    "new-token.sh",
                    command -> {
                      node.file(Ray.TOKEN, "s3cret");
                      return Program.prints("");
                    }));
  }
}
