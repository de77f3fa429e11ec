package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Secret;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class CheckSettingsTest {
  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> FakeHead.fresh(new CheckSettings(), Choices.EXPOSED));
  }

  @Test
  void anotherProgramOnThePortIsNamed() {
    Scenario<GatewaySettings> scenario = FakeHead.fresh(new CheckSettings(), Choices.DEFAULTS);
    scenario.node(0).on("listeners.sh", command -> Program.prints("*:8000 nginx (process 7)\n"));

    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("nginx (process 7)", "gateway.port");
  }

  @Test
  void anUnusableSecretIsNamedButNotShown() {
    assertRefused(Choices.BOB, "hush two words", "gateway.keys.bob must be one word");
    assertRefused(Choices.BOB, FakeHead.ANNS_KEY + "\n", "The keys ann and bob are the same");
    assertRefused(Choices.TLS.certificate(), FakeHead.PRIVATE_KEY, "gateway.tls.certificate");
    assertRefused(Choices.TLS.key(), FakeHead.CERTIFICATE, "gateway.tls.key");
    assertRefused(Choices.TLS.key(), "-----BEGIN ENCRYPTED PRIVATE KEY-----\nhush", "passphrase");
    assertRefused(
        Choices.TLS.key(),
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nhush",
        "passphrase");
  }

  @Test
  void aRepairNeedsNoSecret() {
    Scenario<GatewaySettings> scenario =
        FakeHead.applied(new CheckSettings(), Choices.EXPOSED).secret(Choices.BOB, "half edited");

    assertThat(scenario.repairing().inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  private static void assertRefused(Secret secret, String value, String words) {
    assertThat(
            FakeHead.fresh(new CheckSettings(), Choices.EXPOSED).secret(secret, value).inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains(words)
        .doesNotContain("hush");
  }
}
