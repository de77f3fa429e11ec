package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmitClientsTest {
  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(AdmitClientsTest::held);
  }

  @Test
  void clientsAreLetInAndToldWhere() {
    Scenario<GatewaySettings> scenario = held();

    assertThat(scenario.converge().get(0))
        .asString()
        .contains("The OpenAI API is at https://192.0.2.1:8000/v1, and needs a key");
    assertThat(scenario.node(0).state()).doesNotContainKey(FakeHead.HELD);
  }

  @Test
  void aServerOnTrialGetsNoClients() {
    Scenario<GatewaySettings> scenario = held().versions(Map.of(), true);
    scenario.node(0).on("curl", command -> Program.prints("{\"code\": \"server_away\"}\n503"));

    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(scenario.node(0).state()).containsKey(FakeHead.HELD);
  }

  @ParameterizedTest
  @CsvSource({"curl, strixup-gateway", "ask-scheduler.sh, strixup-scheduler"})
  void aSilentServiceGetsTimeToStartAndThenParksWithItsLog(String question, String service) {
    Scenario<GatewaySettings> scenario = held();
    scenario.node(0).on(question, command -> Program.fails(7, ""));
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Waiting.class);

    scenario.node(0).state().putAll(Map.of("restarts " + service, "10", "journal", "its log"));
    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains(service + " does not answer", "its log");
  }

  private static Scenario<GatewaySettings> held() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new AdmitClients(), Choices.EXPOSED);
    scenario.node(0).state().put(FakeHead.HELD, "");
    return scenario;
  }
}
