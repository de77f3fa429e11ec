package dev.strixup.gateway;

import static dev.strixup.gateway.FakeHead.setting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Digest;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApplySettingsTest {
  private static final String ANNS_DIGEST = Digest.sha256(FakeHead.ANNS_KEY);

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return Stream.concat(
        StepContract.of(() -> FakeHead.fresh(new ApplySettings(), Choices.DEFAULTS)),
        StepContract.of(
            () -> FakeHead.edited(new ApplySettings(), Choices.DEFAULTS, Choices.EXPOSED)));
  }

  @Test
  void theHeadGetsDigestsAndTheCertificateInPrivateFiles() {
    Scenario<GatewaySettings> scenario = FakeHead.fresh(new ApplySettings(), Choices.EXPOSED);
    scenario.converge();

    assertThat(setting(scenario, "keys.json")).contains(ANNS_DIGEST).doesNotContain("hush");
    assertThat(setting(scenario, "tls.pem")).isEqualTo(FakeHead.CERTIFICATE + FakeHead.PRIVATE_KEY);
    assertThat(setting(scenario, "nginx.conf"))
        .contains("listen 0.0.0.0:8000 ssl ", "ssl_certificate tls.pem;")
        .doesNotContain("user root;");
    assertThat(scenario.node(0).commands())
        .filteredOn(command -> command.input().contains("hush"))
        .singleElement()
        .satisfies(write -> assertThat(write.arguments()).contains("600"));
  }

  @Test
  void rootsWorkersStayRoot() {
    Scenario<GatewaySettings> scenario = FakeHead.fresh(new ApplySettings(), Choices.DEFAULTS);
    scenario.node(0).on("id", command -> Program.prints("0\n"));
    scenario.converge();

    assertThat(setting(scenario, "nginx.conf")).contains("user root;");
  }

  @Test
  void allowNoKeyDoesNotSwitchOffTheHostCheckOnLoopback() {
    assertThat(SettingsFiles.plain(Choices.with(c -> c.allowNoKey = true), false))
        .extractingByKey("policy.json")
        .asString()
        .containsPattern("\"allowNoKey\": ?false");
  }

  @Test
  void aDiffNamesKeysAndCertificatesButShowsNone() {
    GatewaySettings renamed =
        Choices.with(c -> c.keys = Map.of("ann", Choices.ANN, "cy", Choices.BOB));
    Change first = change(FakeHead.fresh(new ApplySettings(), Choices.EXPOSED));
    Change edit =
        change(
            FakeHead.edited(new ApplySettings(), Choices.EXPOSED, renamed)
                .secret(Choices.ANN, "hush-new"));

    assertThat(first.diff()).contains("+ the key ann", "a new certificate", "0.0.0.0:8000");
    assertThat(edit.diff())
        .contains(
            "- the key bob", "+ the key cy", "a new value for the key ann", "old certificate");
    assertThat(first.diff() + edit.diff()).doesNotContain("hush").doesNotContainPattern("\\w{64}");
    assertThat(edit.kind()).isEqualTo(Change.Kind.ORDINARY);
  }

  @Test
  void settingsThatNginxHasNotLoadedYetAreInstalledAgain() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new ApplySettings(), Choices.DEFAULTS);
    scenario.node(0).file(SettingsFiles.path("reload-due"), "");

    assertThat(scenario.converge()).containsExactly(Finding.satisfied());
    assertThat(scenario.applied()).hasSize(1);
  }

  @Test
  void aRefusalByNginxParksWithItsWords() {
    Scenario<GatewaySettings> scenario = FakeHead.fresh(new ApplySettings(), Choices.EXPOSED);
    scenario.node(0).on("install.sh", command -> Program.fails(1, "key values mismatch"));

    assertThat(scenario.converge().get(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("key values mismatch", "gateway.tls.key")
        .doesNotContain("hush");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hush-new", "half edited"})
  void aRepairRestoresTheSettingsButKeepsTheKeysThatWereApplied(String annsKeyNow) {
    Scenario<GatewaySettings> scenario =
        FakeHead.applied(new ApplySettings(), Choices.EXPOSED).repairing();
    assertThat(scenario.inspect(0)).isEqualTo(Finding.satisfied());
    Map<String, String> applied = Map.copyOf(scenario.node(0).files());
    scenario.secret(Choices.ANN, annsKeyNow).node(0).file(SettingsFiles.path("nginx.conf"), "#");

    assertThat(((Finding.Satisfied) scenario.converge().get(0)).warnings())
        .singleElement()
        .asString()
        .contains("not applied yet");
    assertThat(scenario.node(0).files()).isEqualTo(applied);
  }

  @ParameterizedTest
  @ValueSource(strings = {"keys.json", "tls.pem"})
  void aRepairDoesNotReplaceALostSecret(String name) {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new ApplySettings(), Choices.EXPOSED);
    scenario.node(0).files().remove(SettingsFiles.path(name));

    assertThat(scenario.repairing().converge().get(0)).asString().contains("has lost the keys");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aRepairRestoresAllOfAGatewayThatHasNoSecrets() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new ApplySettings(), Choices.DEFAULTS);
    Map<String, String> applied = Map.copyOf(scenario.node(0).files());
    scenario.node(0).files().keySet().removeIf(path -> path.startsWith(SettingsFiles.FOLDER));

    assertThat(scenario.repairing().converge()).containsExactly(Finding.satisfied());
    assertThat(scenario.node(0).files()).isEqualTo(applied);
  }

  private static Change change(Scenario<GatewaySettings> scenario) {
    return ((Finding.Drift) scenario.inspect(0)).changes().get(0);
  }
}
