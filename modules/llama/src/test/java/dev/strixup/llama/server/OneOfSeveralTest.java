package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Scope;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.LlamaSubject;
import dev.strixup.llama.model.CheckModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** llama.cpp as the server with the number 3 under {@code models}. */
class OneOfSeveralTest {
  private final FakeCluster cluster = new FakeCluster();

  @Test
  void itHasNamesAndPortsOfItsOwnOnAllItsNodes() {
    Scenario<LlamaSettings> scenario = started("");

    assertThat(config(scenario, 0))
        .containsEntry("number", 3)
        .containsEntry("port", 29430)
        .containsEntry("onDemand", false);
    assertThat(command(scenario, 0))
        .contains("--alias coder ", "--rpc 192.168.100.2:29433", "/sockets/llama-3.sock ");
    assertThat(command(scenario, 1)).contains("--user=0:60153").endsWith("--port 29433");
    assertThat(scenario.node(0).files().keySet()).noneMatch(file -> file.contains("/llama/"));
    assertThat(scenario.inspection(0).settings().askedNodes(2)).hasValue(2);
  }

  @ParameterizedTest
  @CsvSource({"embedding, --embeddings", "rerank, --reranking"})
  void aGivenTaskSetsItsOptionAndItsProof(String task, String option) {
    Scenario<LlamaSettings> scenario = started(task);

    assertThat(command(scenario, 0)).containsOnlyOnce(option);
    assertThat(config(scenario, 0)).containsEntry("task", task);
  }

  @Test
  void itsSizeCoversItsWeightsAndFallsWithMoreNodes() {
    LlamaSubject subject = new LlamaSubject();
    IntToLongFunction bytes =
        subject.bytesPerNode(cluster.scenario(new CheckModel(), Choices.usual(), 1).inspection(0));

    assertThat(bytes.applyAsLong(1) >> 30).isBetween(64L, 72L);
    assertThat(bytes.applyAsLong(2) >> 30).isBetween(32L, 40L);
    assertThat(subject.nodeCounts(Choices.usual(), 3)).containsExactly(1, 2, 3);
    assertThat(subject.nodeCounts(Choices.with(c -> c.nodes = Optional.of("2")), 3))
        .containsExactly(2);
  }

  private Scenario<LlamaSettings> started(String task) {
    Scope scope = new Scope("coder", 1, 3, List.of("node1", "node2"), 1, 0.1, false, 0, task);
    Scenario<LlamaSettings> scenario =
        cluster.pinned(new StartService(), Choices.with(c -> c.scope = Optional.of(scope)), 2);
    scenario.converge();
    return scenario;
  }

  private static JsonObject config(Scenario<LlamaSettings> scenario, int node) {
    return Json.object(scenario.node(node).files().get(".local/share/strixup/llama-3/service.json"))
        .orElseThrow();
  }

  private static String command(Scenario<LlamaSettings> scenario, int node) {
    return String.join(
        " ", Json.list(config(scenario, node).getObject("stages"), "server", String.class));
  }
}
