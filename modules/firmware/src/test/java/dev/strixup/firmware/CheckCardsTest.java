package dev.strixup.firmware;

import static dev.strixup.firmware.Boards.CARD;
import static dev.strixup.firmware.Boards.problems;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckCardsTest {
  private final Scenario<NoSettings> scenario = Boards.of(new CheckCards());
  private final FakeNode node = scenario.node(0);

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> Boards.of(new CheckCards()));
  }

  @Test
  void aCardWithTwoPortsIsOneCard() {
    Boards.port(node, CARD.replace(":00.0", ":00.1"), "enp194s0f1np1");

    assertThat(((Finding.Satisfied) scenario.inspect(0)).notes())
        .containsExactly("Intel E810, firmware 4.91, PCIe 16 GT/s x4.");
  }

  @Test
  void anAbsentCardIsReportedAsAbsent() {
    Boards.remove(node, CARD);

    assertThat(((Finding.Satisfied) scenario.inspect(0)).notes())
        .singleElement()
        .asString()
        .startsWith("No RDMA card");
  }

  @Test
  void allFaultsAreListedAtOnceAndEachCanBeWaived() {
    Boards.prints(node, "ethtool", "driver: ice\nfirmware-version: 4.80 0x80000000 1.1.0\n");
    node.file(CARD + "infiniband/roce0/node_type", "4: RNIC\n")
        .file(CARD + "current_link_width", "1\n");

    assertThat(problems(scenario))
        .satisfiesExactly(
            nvm ->
                assertThat(nvm)
                    .asString()
                    .contains("NVM 4.80, older than the 4.91", "nvmupdate64e", "waive: [nvm]"),
            mode ->
                assertThat(mode.remedy())
                    .contains("pci/0000:c2:00.0 name enable_iwarp value false"),
            slot -> assertThat(slot.problem()).contains("16 GT/s x1", "allow 16 GT/s x4"));
    Finding waived = scenario.waive("nvm").waive("iwarp").waive("pcie").inspect(0);
    assertThat(((Finding.Satisfied) waived).warnings()).hasSize(3);
  }

  @Test
  void anotherCardWithTheSameDriverIsNotHeldToTheE810sMinimum() {
    node.file(CARD + "device", "0x12de\n");
    Boards.prints(node, "ethtool", "driver: ice\nfirmware-version: 2.11 0x80000000 1.1.0\n");

    assertThat(((Finding.Satisfied) scenario.inspect(0)).notes())
        .singleElement()
        .asString()
        .contains("no firmware minimum");
  }

  @Test
  void withoutEthtoolDevlinkTellsTheRunningVersion() {
    node.on("ethtool", command -> Program.fails(127, "ethtool: command not found"));
    Boards.prints(
        node,
        "devlink",
        """
        pci/0000:c2:00.0:
          driver ice
          versions:
              running:
                fw.mgmt.api 1.7.11
                fw.psid.api 4.80
              stored:
                fw.psid.api 4.91
        """);

    assertThat(problems(scenario)).singleElement().asString().contains("NVM 4.80, older");
  }

  @Test
  void aVersionThatCannotBeReadIsJudgedOnceThePackagesAreIn() {
    Scenario<NoSettings> recheck =
        recheck(board -> board.on("ethtool", command -> Program.fails(127, "command not found")));
    assertThat(problems(recheck))
        .singleElement()
        .asString()
        .contains("cannot be read", "command not found");

    Boards.prints(recheck.node(0), "ethtool", "firmware-version: 4.80\n");
    assertThat(problems(recheck)).singleElement().asString().contains("NVM 4.80");
  }

  @ParameterizedTest
  @CsvSource({"net, ro", "net, pci=realloc=off", "infiniband, ro"})
  void aDriverThatTheRebootMayStartIsJudgedAfterIt(String folder, String arguments) {
    Scenario<NoSettings> recheck =
        recheck(board -> Boards.remove(board.file("/proc/cmdline", arguments), CARD + folder));

    assertThat(problems(recheck)).singleElement().asString().contains("waive: [card-driver]");
  }

  @Test
  void soundCardsAreNotReadTwice() {
    Scenario<NoSettings> recheck = recheck(board -> {});

    assertThat(problems(recheck)).isEmpty();
    assertThat(recheck.node(0).commands()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"fedora, linux-firmware, dracut", "debian, firmware-intel-misc, update-initramfs"})
  void safeModeIsNamedBeforeAnyRebootWithItsPackage(String system, String name, String rebuild) {
    Boards.remove(node, CARD + "infiniband");
    node.file("/etc/os-release", "ID=" + system).file("/proc/cmdline", "ro");
    Boards.prints(
        node, "journalctl", "ice 0000:01:00.0: Safe Mode\nice 0000:c2:00.1: Entering Safe Mode\n");

    assertThat(problems(scenario))
        .singleElement()
        .asString()
        .contains("0000:c2:00.1: Entering", name, rebuild);
  }

  @Test
  void intelsOwnDriverIsGivenAnOptionThatOutlastsAReboot() {
    node.file(CARD + "infiniband/roce0/node_type", "4: RNIC\n").file(Card.INTELS_OWN_DRIVER, "0");

    assertThat(problems(scenario))
        .singleElement()
        .asString()
        .contains("options irdma roce_ena=1", "dracut")
        .doesNotContain("devlink");
  }

  @ParameterizedTest
  @CsvSource({"net, pci=realloc", "infiniband, modprobe irdma"})
  void aCardWhoseDriverDidNotStartIsNamed(String folder, String remedy) {
    Boards.remove(node, CARD + folder);

    assertThat(problems(scenario))
        .extracting(Problem::remedy)
        .singleElement()
        .asString()
        .contains(remedy);
  }

  @ParameterizedTest
  @CsvSource({
    "8.0 GT/s PCIe, 4, 8.0 GT/s PCIe, 0",
    "16.0 GT/s PCIe, 4, 32.0 GT/s PCIe, 0",
    "8.0 GT/s PCIe, 4, 16.0 GT/s PCIe, 1",
    "2.5 GT/s PCIe, 0, 8.0 GT/s PCIe, 1",
    "Unknown, 255, 16.0 GT/s PCIe, 0"
  })
  void theLinkIsHeldToWhatBothCardAndSlotAllow(
      String speed, String width, String best, int faults) {
    node.file(CARD + "current_link_speed", speed)
        .file(CARD + "current_link_width", width)
        .file(CARD + "max_link_speed", best);

    assertThat(problems(scenario)).hasSize(faults);
  }

  @Test
  void initIsToldOfGpuAndCard() {
    assertThat(new FirmwareSubject().propose(scenario.inspection(0).nodes()).comments())
        .containsExactly(
            "node1: Strix Halo GPU, firmware 20260110; Intel E810, firmware 4.91, PCIe 16 GT/s x4");
  }

  /** Runs the later check on a board that passed the first. */
  private Scenario<NoSettings> recheck(Consumer<FakeNode> fault) {
    Scenario<NoSettings> recheck = Boards.of(new RecheckCards()).eachNode(fault);
    ((Finding.Satisfied) scenario.eachNode(fault).inspect(0)).facts().forEach(recheck::fact);
    return recheck;
  }
}
