package dev.strixup.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.NoSettings;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class PrepareUserTest {
  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(
        () -> fresh().eachNode(node -> node.file("/etc/subuid", "").file("/etc/subgid", "")));
  }

  @Test
  void newGroupsReachTheServicesThroughOneReboot() {
    Scenario<NoSettings> scenario = fresh();
    scenario.converge();

    assertThat(scenario.applied())
        .containsExactly("Add ops to render,video", "Enable lingering for ops");
    assertThat(scenario.node(0).reboots()).isOne();
    assertThat(scenario.node(0).state()).containsEntry("live groups", "1000 105 39");
  }

  @Test
  void missingLingeringIsNamedAndMendedWithoutAReboot() {
    Scenario<NoSettings> scenario = fresh();
    scenario.node(0).state().put("groups", "1000 39 105");
    scenario.node(0).state().put("live groups", "39 105");

    assertThat(((Finding.Drift) scenario.inspect(0)).cause().orElseThrow().problem())
        .isEqualTo("ops has no lingering, so containers stop at logout and do not start at boot");
    scenario.converge();
    assertThat(scenario.node(0).reboots()).isZero();
  }

  @Test
  void missingGroupsAreAnErrorOnlyWhereTheGpuIsClosedToOthers() {
    Scenario<NoSettings> scenario =
        fresh().eachNode(node -> node.file("/var/lib/systemd/linger/ops", ""));

    scenario.node(0).on("stat", command -> Program.prints("660\n"));
    assertThat(((Finding.Drift) scenario.inspect(0)).cause()).isPresent();
    scenario.node(0).on("stat", command -> Program.prints("666\n"));
    assertThat(((Finding.Drift) scenario.inspect(0)).cause()).isEmpty();
  }

  @Test
  void thePlanWarnsOfAPassphraseOnlyWhenTheChangesLeadToAReboot() {
    Scenario<NoSettings> scenario =
        fresh().eachNode(node -> node.file("/etc/crypttab", "root UUID=1 none"));
    assertThat(((Finding.Drift) scenario.inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("passphrase");

    scenario.node(0).state().put("groups", "1000 39 105");
    assertThat(((Finding.Drift) scenario.inspect(0)).warnings()).isEmpty();
  }

  @Test
  void aManagerThatIsNotRunningStartsWithTheNewGroups() {
    Scenario<NoSettings> scenario = fresh();
    scenario.node(0).state().put("manager", "inactive");

    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(scenario.node(0).reboots()).isZero();
  }

  @Test
  void aManagerThatIsStartingIsAwaited() {
    Scenario<NoSettings> scenario = fresh();
    scenario.converge();
    scenario.node(0).state().put("manager", "activating");

    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Waiting.class);
  }

  @Test
  void rootNeedsOnlyLingering() {
    Scenario<NoSettings> scenario =
        fresh().fact(HostFacts.USER_NAME, "root").fact(HostFacts.UID, "0");
    scenario.converge();

    assertThat(scenario.applied()).containsExactly("Enable lingering for root");
  }

  @Test
  void aRangeThatIsTooShortGetsAnotherBesideIt() {
    Scenario<NoSettings> scenario = fresh();
    scenario.node(0).file("/etc/subuid", "ops:100000:1\n");
    scenario.converge();

    assertThat(scenario.node(0).files())
        .containsEntry("/etc/subuid", "ops:100000:1\nops:524288:65536\n")
        .containsEntry("/etc/subgid", "ops:524288:65536\n");
  }

  @Test
  void podmanTakesUpNewIdsByARebootOnlyIfContainersRun() {
    Scenario<NoSettings> scenario = fresh();
    scenario.converge();
    scenario.node(0).on("live-ids.sh", command -> Program.prints("65537\n2\n"));

    scenario.node(0).on("podman", command -> Program.prints(""));
    assertThat(scenario.inspect(0)).asString().contains("use the new ids");
    scenario.node(0).on("podman", command -> Program.prints("0123abcd\n"));
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.NeedsReboot.class);
  }

  @Property(seed = "1", tries = 200)
  void aNewRangeOfIdsFollowsAllOthers(
      @ForAll String noise, @ForAll @IntRange(max = 9_000_000) int first) {
    SubordinateIds ids = SubordinateIds.parse(noise + "\nother:" + first + ":65536\n");

    assertThat(Long.parseLong(ids.nextFree().split("-")[0]))
        .isGreaterThanOrEqualTo(first + 65_536L);
    assertThat(ids.cover("other", "1001")).isTrue();
  }

  private static Scenario<NoSettings> fresh() {
    return Hosts.of(new PrepareUser(), 1);
  }
}
