package dev.strixup.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RaiseMemlockTest {
  private static final String LIMITS = "/etc/security/limits.d/99-strixup.conf";

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(RaiseMemlockTest::withCard);
  }

  @Test
  void withACardTheLimitIsLiftedLiveThroughAReboot() {
    Scenario<NoSettings> scenario = withCard();

    assertThat(limit(scenario)).isEqualTo("unlimited");
    assertThat(scenario.node(0).reboots()).isOne();
    assertThat(scenario.node(0).files().get(LIMITS)).endsWith("ops - memlock unlimited\n");
  }

  @Test
  void withoutACardOrWhenWaivedTheFilesAreWrittenButNoRebootIsAskedFor() {
    for (Scenario<NoSettings> scenario :
        List.of(Hosts.of(new RaiseMemlock(), 1), withCard().waive("memlock"))) {
      assertThat(limit(scenario)).isEqualTo("8388608");
      assertThat(scenario.node(0).reboots()).isZero();
      assertThat(scenario.node(0).files()).containsKeys(LIMITS, Hosts.DROP_IN);
    }
  }

  @Test
  void aLimitThatRootCannotRaiseIsNeverWrittenForPam() {
    Scenario<NoSettings> scenario = withCard();
    scenario.node(0).on("prlimit", command -> Program.fails(1, "Operation not permitted"));

    assertThat(limit(scenario)).isEqualTo("8388608");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aLimitLiftedByHandIsAccepted() {
    Scenario<NoSettings> scenario = withCard();
    scenario
        .node(0)
        .file("/etc/security/limits.conf", "* - memlock unlimited\n")
        .state()
        .put("live memlock", "unlimited");

    assertThat(limit(scenario)).isEqualTo("unlimited");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aLimitThatReachesLoginsButNotServicesIsNamed() {
    Scenario<NoSettings> scenario = withCard();
    scenario.node(0).file("/etc/security/limits.conf", "* - memlock unlimited\n");

    assertThat(((Finding.Drift) scenario.inspect(0)).cause().orElseThrow().evidence())
        .contains("8388608");
    assertThat(limit(scenario)).isEqualTo("unlimited");
    assertThat(scenario.node(0).files()).doesNotContainKey(LIMITS);
  }

  @Test
  void purgeDeletesOnlyTheFileThatWasNotEdited() {
    Scenario<NoSettings> scenario = withCard();
    scenario.converge();
    scenario.node(0).files().merge(LIMITS, "ops - nofile 9000\n", String::concat);

    assertThat(scenario.remove(Removal.Depth.PURGE)).singleElement().asString().contains(LIMITS);
    assertThat(scenario.node(0).files()).containsKey(LIMITS).doesNotContainKey(Hosts.DROP_IN);
    assertThat(scenario.node(0).state()).containsEntry("saved memlock", "8388608");
  }

  @ParameterizedTest
  @CsvSource({
    "* soft memlock unlimited; * hard memlock -1, ops, true",
    "* hard memlock unlimited, ops, false",
    "ops - memlock 64; * - memlock unlimited, ops, false",
    "* - memlock unlimited; * - memlock 64, ops, false",
    "'# * - memlock unlimited', ops, false",
    "* - memlock unlimited, root, false"
  })
  void limitsAreReadAsPamReadsThem(String lines, String user, boolean lifted) {
    assertThat(LoginLimits.lift(List.of(lines.split(";")), user)).isEqualTo(lifted);
  }

  @Property(seed = "1", tries = 200)
  void theLastLineForTheUserHoldsAfterAnyText(@ForAll String noise) {
    assertThat(LoginLimits.lift(List.of(noise, "ops - memlock unlimited"), "ops")).isTrue();
    assertThat(UserServices.parse(noise + "\nActiveState=active").running()).isTrue();
  }

  private static Scenario<NoSettings> withCard() {
    return Hosts.of(new RaiseMemlock(), 1)
        .eachNode(node -> node.file("/sys/class/infiniband/rocep194s0/node_type", "1: CA"));
  }

  private static String limit(Scenario<NoSettings> scenario) {
    return ((Finding.Satisfied) scenario.converge().get(0)).facts().get(HostFacts.MEMLOCK);
  }
}
