package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Table;
import dev.strixup.testkit.Scenario;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GatewaySubjectTest {
  private static final ModelServer.Endpoint SERVER =
      new ModelServer.Endpoint("", 0, "m", false, List.of(), 4096, true);

  private final GatewaySubject subject = new GatewaySubject();
  private final Scenario<GatewaySettings> scenario =
      FakeHead.applied(new AdmitClients(), Choices.EXPOSED);
  private final Inspection<GatewaySettings> head = scenario.inspection(0);
  private final Map<String, String> state = scenario.node(0).state();

  @Test
  void statusShowsTheAddressTheQueueAndRequestsByKey() {
    assertThat(status())
        .containsEntry(
            "endpoints",
            List.of(List.of("org/m", "https://192.0.2.1:8000/v1", "node1", "needed", "m", "")))
        .containsEntry("gateway", List.of(List.of("", "open", "2", "3")))
        .containsEntry(
            "requests",
            List.of(List.of("ann", "org/m", "8", "1"), List.of("bob", "org/m", "4", "4")));
    assertThat(subject.status(scenario.inspection(1))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "server, starting, clients wait for the model",
    "server, failed, clients get an error",
    "held, yes, clients wait for a change"
  })
  void statusSaysWhatClientsGet(String what, String value, String words) {
    state.put(what, value);

    assertThat(status()).containsEntry("gateway", List.of(List.of("", words, "2", "3")));
  }

  @ParameterizedTest
  @ValueSource(strings = {FakeHead.NGINX_RUNS, FakeHead.SCHEDULER_RUNS})
  void theGatewayIsStoppedIfEitherServiceIs(String service) {
    state.remove(service);

    assertThat(status()).extractingByKey("gateway").asString().contains("stopped");
  }

  @Test
  void connectGoesToThePortOrPastTlsToTheSocket() {
    Inspection<GatewaySettings> plain =
        FakeHead.applied(new AdmitClients(), Choices.DEFAULTS).inspection(1);
    assertThat(subject.endpoint(plain, SERVER))
        .isEqualTo(new ModelServer.Endpoint("127.0.0.1", 8000, "m", false, List.of(), 4096, true));

    ModelServer.Endpoint secure = subject.endpoint(head, SERVER);
    assertThat(secure.host()).isEqualTo("/run/user/1000/strixup-gateway/tunnel.sock");
    assertThat(secure.needsKey()).isTrue();
    assertThat(secure.notes()).singleElement().asString().contains("https://192.0.2.1:8000/v1");
  }

  @Test
  void aStepOnAnyNodeHoldsAndReleasesOnTheHead() {
    Inspection<GatewaySettings> worker = scenario.inspection(1);
    assertThat(subject.hold(worker, "node2", List.of(1, 3))).isEqualTo(2);
    assertThat(state).containsEntry("last order", "hold/node2/1,3");
    subject.release(worker, "node2", false);
    assertThat(state).containsEntry("last order", "release/node2");
    subject.release(worker, "node2", true);
    assertThat(state).containsEntry("last order", "release-interrupted/node2");
  }

  @Test
  void aStoppedGatewayHasNothingToDrain() {
    assertThat(subject.answers(head)).isTrue();
    state.clear();

    assertThat(subject.answers(head)).isFalse();
    assertThat(subject.hold(head, "run", List.of())).isZero();
  }

  private Map<String, List<List<String>>> status() {
    return subject.status(head).stream().collect(Collectors.toMap(Table::key, Table::rows));
  }
}
