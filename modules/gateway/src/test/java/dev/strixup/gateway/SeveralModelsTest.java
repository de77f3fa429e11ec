package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Finding;
import dev.strixup.api.Placement;
import dev.strixup.api.Removal;
import dev.strixup.api.Scope;
import dev.strixup.api.Table;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The gateway's steps and status with a placement. */
class SeveralModelsTest {
  private static final String LINKS_RUN = "started strixup-links";
  private static final Scope CHAT = new Scope("chat", 1, 1, List.of("node1"), 6, 0.5, false, 0, "");
  private static final Scope RARE = new Scope("rare", 1, 2, List.of("node2"), 7, 0.6, true, 90, "");
  private static final GatewaySettings BOTH = placed(CHAT, RARE);
  private static final String STATE =
      """
      {"servers": [
        {"number": 1, "state": "open", "model": "org/c", "served_name": "chat", "node": "node1"},
        {"number": 2, "state": "%s", "model": "org/r", "served_name": "rare", "node": "node2",
         "failure": "%s"}],
       "models": {"chat": {"open": 1, "requests_running": 2, "requests_waiting": 0},
                  "rare": {"open": 0, "requests_running": 0, "requests_waiting": 1}},
       "held": false, "draining": 0, "overfull": [%s], "requests": []}
      """;

  @TestFactory
  Stream<DynamicTest> theStepsKeepTheContract() {
    return Stream.of(new ApplySettings(), new RunGateway())
        .flatMap(step -> StepContract.of(() -> FakeHead.fresh(step, BOTH)));
  }

  @Test
  void theHeadIsToldWhatRunsWhereAndWhichNodesToReach() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new ApplySettings(), BOTH);
    Optional<JsonObject> expected =
        Json.object(
            """
            {"heads": ["192.0.2.2"], "sshConfig": "fabric/config", "room": {"node1": 9, "node2": 8},
             "servers": [
              [1, {"model": "chat", "nodes": ["node1"], "bytes": 6, "on_demand": false, "idle_seconds": 0}],
              [2, {"model": "rare", "nodes": ["node2"], "bytes": 7, "on_demand": true, "idle_seconds": 90}]]}
            """);

    assertThat(Json.object(FakeHead.setting(scenario, "models.json")))
        .contains(expected.orElseThrow());
  }

  @Test
  void theSettingsWaitUntilModelsHaveMadeRoom() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new ApplySettings(), BOTH);
    answer(scenario, "open", "", "\"node2\"");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Waiting.class);
    answer(scenario, "unloaded", "", "");
    assertThat(scenario.inspect(0)).isEqualTo(Finding.satisfied());
  }

  @Test
  void linksRunOnlyForAServerOnAnotherNodeAndEndWithTheGateway() {
    Scenario<GatewaySettings> scenario = FakeHead.edited(new RunGateway(), placed(CHAT), BOTH);
    assertThat(scenario.node(0).state()).doesNotContainKey(LINKS_RUN);
    scenario.converge();
    assertThat(scenario.applied()).singleElement().asString().contains("strixup-links");
    assertThat(scenario.node(0).state()).containsKey(LINKS_RUN);

    scenario.remove(Removal.Depth.STOP);
    assertThat(scenario.node(0).state()).isEmpty();
  }

  @Test
  void eachProgramIsInstalledWithTheModulesThatItImports() {
    Map<String, String> files = FakeHead.applied(new RunGateway(), BOTH).node(0).files();
    Pattern imports = Pattern.compile("(?m)^(?:from|import) (\\w+)");
    List<String> needed =
        files.entrySet().stream()
            .filter(file -> file.getKey().endsWith(".py"))
            .flatMap(
                file ->
                    imports
                        .matcher(file.getValue())
                        .results()
                        .map(found -> found.group(1) + ".py")
                        .filter(name -> Services.class.getResource(name) != null)
                        .map(name -> file.getKey().replaceFirst("[^/]+$", name)))
            .toList();

    assertThat(needed).isNotEmpty().isSubsetOf(files.keySet());
  }

  @Test
  void aServerThatTheGatewayCannotReachParksTheRunWithTheCause() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new AdmitClients(), BOTH);
    answer(scenario, "unloaded", "", "");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);

    answer(scenario, "failed", "sshd on node2 forwards no socket", "");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Waiting.class);
    scenario.node(0).state().put("restarts strixup-links", "10");
    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("cannot reach rare on node2", "forwards no socket");
  }

  @Test
  void statusHasARowForEachModel() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new AdmitClients(), BOTH);
    answer(scenario, "unloaded", "", "");
    Map<String, List<List<String>>> tables =
        new GatewaySubject()
            .status(scenario.inspection(0)).stream()
                .collect(Collectors.toMap(Table::key, Table::rows));

    String url = "http://127.0.0.1:8000/v1";
    assertThat(tables)
        .containsEntry(
            "endpoints",
            List.of(
                List.of("org/c", url, "node1", "", "chat", ""),
                List.of("org/r", url, "node2", "", "rare", "")))
        .containsEntry(
            "gateway",
            List.of(
                List.of("chat", "open", "2", "0"), List.of("rare", "loads on demand", "0", "1")));
  }

  private static void answer(
      Scenario<GatewaySettings> scenario, String state, String failure, String overfull) {
    scenario.node(0).state().put("answer", STATE.formatted(state, failure, overfull));
  }

  private static GatewaySettings placed(Scope... servers) {
    Placement placement = new Placement(List.of(servers), Map.of("node1", 9L, "node2", 8L));
    return Choices.with(c -> c.placement = Optional.of(placement));
  }
}
