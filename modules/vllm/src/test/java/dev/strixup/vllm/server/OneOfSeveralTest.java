package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Finding;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Scope;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.VllmSubject;
import dev.strixup.vllm.model.CheckModel;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** vLLM as the server with the number 3 under {@code models}. */
class OneOfSeveralTest {
  private static final String PROOF =
      "\"proof\": {\"prompt\": \"p\", \"text\": \"t\", \"chats\": true, \"makesSense\": true}";
  private static final String FAILURE =
      "\"failures\": 1, \"failure\": {\"node\": \"node1\", \"problem\": \"It crashed\"}";

  private final FakeCluster cluster = new FakeCluster();

  @Test
  void itHasNamesPortsAndAShareOfItsOwnAndNoRay() {
    JsonObject config = started(settings(true, ""));

    assertThat(config)
        .containsEntry("number", 3)
        .containsEntry("onDemand", true)
        .containsEntry("port", 29430)
        .containsEntry("servedName", "coder")
        .doesNotContainKey("reset");
    assertThat(stage(config, "server"))
        .containsSequence("--served-model-name", "coder")
        .contains(
            "--gpu-memory-utilization=0.125",
            "--master-port=29432",
            "--uds=/run/strixup/sockets/vllm-3.sock")
        .doesNotContain("--distributed-executor-backend=ray");
    assertThat(stage(config, "all-reduce")).contains("192.168.100.1:29431");
  }

  @ParameterizedTest
  @ValueSource(strings = {"chat", "embedding", "rerank"})
  void aGivenTaskDecidesHowItIsProven(String task) {
    assertThat(started(settings(false, task))).containsEntry("task", task);
  }

  @Test
  void itIsSizedForEachNumberOfNodesThatItsSettingsAllow() {
    VllmSubject subject = new VllmSubject();
    IntToLongFunction bytes =
        subject.bytesPerNode(cluster.scenario(new CheckModel(), Choices.usual(), 1).inspection(0));

    assertThat(subject.nodeCounts(Choices.with(c -> c.tensor = Optional.of(2)), 4))
        .containsExactly(2);
    assertThat(bytes.applyAsLong(2))
        .isGreaterThan(cluster.weightBytes / 2)
        .isLessThan(bytes.applyAsLong(1));
  }

  @Test
  void anUnloadedModelIsProvenByItsSavedProofAndIsAskedNothing() {
    Scenario<VllmSettings> scenario = unloaded(PROOF);

    assertThat(((Finding.Satisfied) scenario.inspect(0)).notes())
        .containsExactly("coder (org/model) is proven on node1, node2, and loads on demand");
    assertThat(FakeCluster.ran(scenario.node(0), "complete")).isFalse();
    assertThat(new VllmSubject().condition(scenario.inspection(0)).state())
        .isEqualTo(ModelServer.State.UNLOADED);
    assertThat(new VllmSubject().working(scenario.inspection(0))).isTrue();
  }

  @Test
  void withoutAProofItWaitsForItsTurnAndAfterAFailureItsProofDoesNotCount() {
    assertThat(unloaded("\"proof\": null").inspect(0))
        .isEqualTo(Finding.waiting("Waiting for the gateway to load it once"));

    Scenario<VllmSettings> failed = unloaded(PROOF + ", " + FAILURE);
    assertThat(failed.inspect(0)).isNotInstanceOf(Finding.Satisfied.class);
    assertThat(new VllmSubject().serving(failed.inspection(0))).isFalse();
  }

  private Scenario<VllmSettings> unloaded(String more) {
    String state =
        "{\"phase\": \"unloaded\", \"model\": \"org/model\", \"onDemand\": true, " + more + "}";
    return cluster
        .pinned(new ProveCompletion(), settings(true, ""), 2)
        .eachNode(
            node ->
                node.on("/usr/bin/python3", command -> Program.prints(state))
                    .on("python3", command -> Program.prints("{\"files\": []}"))
                    .state()
                    .put("started strixup-vllm-3", "abc"));
  }

  private JsonObject started(VllmSettings settings) {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), settings, 2);
    scenario.converge();
    assertThat(scenario.node(1).state())
        .containsKey("started strixup-vllm-3")
        .doesNotContainKey("started strixup-vllm");
    assertThat(scenario.node(0).files().keySet()).noneMatch(file -> file.contains("/vllm/"));
    return Json.object(scenario.node(0).files().get(".local/share/strixup/vllm-3/service.json"))
        .orElseThrow();
  }

  private static List<String> stage(JsonObject config, String name) {
    return Json.list(config.getObject("stages"), name, String.class);
  }

  private static VllmSettings settings(boolean onDemand, String task) {
    Scope scope = new Scope("coder", 1, 3, List.of("node1", "node2"), 1, 0.125, onDemand, 0, task);
    return Choices.with(c -> c.scope = Optional.of(scope));
  }
}
