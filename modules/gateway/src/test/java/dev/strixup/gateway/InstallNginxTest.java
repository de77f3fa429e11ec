package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Removal;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.OsRelease;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class InstallNginxTest {
  private static final String HOLD = InstallNginx.PACKAGE.hold().path();

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(InstallNginxTest::debian);
  }

  @Test
  void thePackagesOwnServiceNeverOpensPort80() {
    Scenario<GatewaySettings> scenario = debian();
    scenario.converge();

    assertThat(scenario.node(0).files()).containsKey(InstallNginx.PROGRAM).doesNotContainKey(HOLD);
    assertThat(scenario.node(0).state()).doesNotContainKeys("enabled", "active");
    assertThat(scenario.node(1).commands()).isEmpty();
  }

  @Test
  void anOwnersNginxIsLeftAloneByApplyAndByAPurge() {
    Scenario<GatewaySettings> scenario = debian();
    install(scenario.node(0));

    assertThat(scenario.converge()).containsExactly(Finding.satisfied());
    assertThat(scenario.remove(Removal.Depth.PURGE)).singleElement().asString().contains("nginx");
    assertThat(scenario.applied()).isEmpty();
    assertThat(scenario.node(0).state()).containsOnlyKeys("enabled", "active");
  }

  @Test
  void anUnknownDistributionIsAskedToBringItsOwn() {
    Scenario<GatewaySettings> scenario = debian();
    scenario.node(0).file(OsRelease.PATH, "ID=other\n");

    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("Install nginx");
  }

  private static Scenario<GatewaySettings> debian() {
    Scenario<GatewaySettings> scenario = FakeHead.fresh(new InstallNginx(), Choices.DEFAULTS);
    FakeNode head = scenario.node(0);
    head.file(OsRelease.PATH, "ID=debian\nVERSION_ID=13\n")
        .on("install-packages.sh", command -> install(head))
        .on("systemctl", command -> systemctl(head.state(), command.arguments()))
        .on(
            "dpkg-query",
            command ->
                Program.prints(
                    head.files().containsKey(InstallNginx.PROGRAM) ? "nginx installed\n" : ""));
    return scenario;
  }

  /** As Debian's package does, this enables its service and starts it. */
  private static Output install(FakeNode head) {
    head.file(InstallNginx.PROGRAM, "").state().put("enabled", "");
    if (!head.files().containsKey(HOLD)) {
      head.state().put("active", "");
    }
    return Program.prints("");
  }

  private static Output systemctl(Map<String, String> state, List<String> words) {
    if (words.contains("disable")) {
      state.remove("enabled");
    }
    return new Output(
        words.contains("is-enabled") && !state.containsKey("enabled") ? 1 : 0, "", "");
  }
}
