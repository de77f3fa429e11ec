package dev.strixup.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Removal;
import dev.strixup.kernel.KernelSettings.Iommu;
import dev.strixup.kernel.upgrade.KeepKernel;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SetArgumentsTest {
  private static final String GUIDE =
      "iommu=pt pci=realloc pcie_aspm=off amdgpu.gttsize=126976 ttm.pages_limit=32505856";
  private static final String USERS =
      "ro pci=noaer amd_iommu=off iommu=soft ttm.pages_limit=1024 amdttm.pages_limit=7 quiet";

  @TestFactory
  Stream<DynamicTest> keepsTheContractWithGrubby() {
    return StepContract.of(() -> booting("grubby", USERS));
  }

  @TestFactory
  Stream<DynamicTest> keepsTheContractWithGrub() {
    return StepContract.of(() -> booting("grub", USERS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"grubby", "grub"})
  void theGuidesArgumentsReplaceOnlyThoseThatConflict(String loader) {
    Scenario<KernelSettings> scenario = booting(loader, USERS);

    assertThat(scenario.converge().get(0)).asString().contains("may use 126976 MiB");
    assertThat(Machines.running(scenario.node(0)))
        .containsExactlyInAnyOrder(("ro pci=noaer amdttm.pages_limit=7 quiet " + GUIDE).split(" "));
    assertThat(scenario.node(0).reboots()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"grubby", "grub"})
  void purgeGivesTheUsersArgumentsBack(String loader) {
    Scenario<KernelSettings> scenario = booting(loader, USERS);
    List<String> files = List.copyOf(scenario.node(0).files().keySet());
    scenario.converge();

    assertThat(scenario.remove(Removal.Depth.STOP)).isEmpty();
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(scenario.remove(Removal.Depth.PURGE))
        .singleElement()
        .asString()
        .contains("next reboot");

    scenario.node(0).reboot();
    assertThat(Machines.running(scenario.node(0))).containsExactlyInAnyOrder(USERS.split(" "));
    assertThat(scenario.node(0).files()).containsOnlyKeys(files);
  }

  @ParameterizedTest
  @ValueSource(strings = {"grubby", "grub"})
  void aNodeSetUpByHandIsLeftAloneEvenByPurge(String loader) {
    Scenario<KernelSettings> scenario =
        booting(loader, "ro " + GUIDE.replace("pci=", "pci=noaer,"));

    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    scenario.remove(Removal.Depth.PURGE);
    assertThat(scenario.applied()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"grubby", "grub"})
  void turningTheIommuOffTakesPassThroughAway(String loader) {
    Scenario<KernelSettings> scenario =
        scenario(
            new KernelSettings(Iommu.OFF, Optional.of(96), List.of()),
            node -> install(node, loader, GUIDE));
    scenario.converge();

    assertThat(Machines.running(scenario.node(0)))
        .containsExactlyInAnyOrder(
            "amd_iommu=off",
            "pci=realloc",
            "pcie_aspm=off",
            "amdgpu.gttsize=98304",
            "ttm.pages_limit=25165824");
  }

  @Test
  void purgeKeepsWhatTheUserChangedSince() {
    Scenario<KernelSettings> fedora = booting("grubby", "ro ttm.pages_limit=1024");
    fedora.converge();
    fedora.node(0).state().compute(Machines.ENTRY, (key, line) -> line.replace("32505856", "99"));
    fedora.remove(Removal.Depth.PURGE);
    assertThat(fedora.node(0).state().get(Machines.ENTRY)).isEqualTo("ro ttm.pages_limit=99");

    Scenario<KernelSettings> debian = booting("grub", "ro");
    debian.converge();
    debian
        .node(0)
        .files()
        .compute(GrubDropIn.PATH, (path, text) -> text.replace("pcie_aspm=off ", "mine "));
    assertThat(debian.remove(Removal.Depth.PURGE))
        .containsExactly(GrubDropIn.PATH + ", which was edited");
  }

  @Test
  void argumentsThatTheNextKernelWouldLoseAreSavedWithoutAReboot() {
    Scenario<KernelSettings> scenario = booting("grubby", GUIDE);
    scenario.node(0).file("/etc/kernel/cmdline", "ro");

    Finding.Drift drift = (Finding.Drift) scenario.inspect(0);
    assertThat(drift.cause().orElseThrow().problem())
        .startsWith("/etc/kernel/cmdline lacks iommu=pt");
    assertThat(drift.changes()).extracting(Change::kind).containsOnly(Change.Kind.ORDINARY);
    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(scenario.node(0).reboots()).isZero();
  }

  @Test
  void theFirstEntryCountsWhenTheSavedOneIsGone() {
    Scenario<KernelSettings> scenario = booting("grubby", "ro");
    scenario.node(0).state().put(Machines.SAVED_ENTRY_IS_GONE, "");

    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(Machines.running(scenario.node(0))).contains(GUIDE.split(" "));
    scenario.remove(Removal.Depth.PURGE);
    assertThat(scenario.node(0).state()).containsEntry(Machines.ENTRY, "ro");
  }

  @Test
  void aPurgeThatFindsNoEntrySaysWhatItLeaves() {
    Scenario<KernelSettings> scenario = booting("grubby", "ro");
    scenario.converge();
    scenario.node(0).on("grubby", command -> Program.prints(""));

    assertThat(scenario.remove(Removal.Depth.PURGE)).singleElement().asString().contains("grubby");
  }

  @Test
  void argumentsThatGrubsDefaultsLackAreADrift() {
    Scenario<KernelSettings> scenario = booting("grubby", GUIDE);
    scenario.node(0).on("grubby-defaults.sh", command -> Program.prints("\n"));

    assertThat(((Finding.Drift) scenario.inspect(0)).cause().orElseThrow().problem())
        .startsWith("/etc/default/grub lacks iommu=pt");
  }

  @Test
  void theModelWith192GbIsKnownByItsGfxVersionAndGets186Gib() {
    Scenario<KernelSettings> scenario = booting("grubby", "ro");
    scenario
        .node(0)
        .file("/proc/meminfo", "MemTotal: 197100000 kB\n")
        .file(Machines.GPU + "device", "0x15ff\n")
        .file(
            "/sys/class/kfd/kfd/topology/nodes/1/properties",
            "gfx_target_version 110501\nvendor_id 4098\ndevice_id 5631\n");

    assertThat(scenario.converge().get(0)).asString().contains("may use 190464 MiB");
    assertThat(Machines.running(scenario.node(0)))
        .contains("amdgpu.gttsize=190464", "ttm.pages_limit=48758784");
  }

  @Test
  void aDropInThatNeverReachedTheMenuOnlyNeedsUpdateGrub() {
    Scenario<KernelSettings> scenario = booting("grub", GUIDE);
    scenario.node(0).file("/boot/grub/grub.cfg", "\tlinux /vmlinuz ro\n");
    scenario.converge();

    assertThat(scenario.applied()).containsExactly("Rebuild the boot menu with update-grub");
  }

  @Test
  void aMisspeltParameterIsNoSubstitute() {
    Finding finding = booting("grubby", GUIDE.replace("gttsize", "gtt_size")).inspect(0);

    assertThat(((Finding.Drift) finding).cause().orElseThrow().problem())
        .isEqualTo("The default boot entry lacks amdgpu.gttsize=126976");
  }

  @Test
  void argumentsThatHadNoEffectOnTheGpuParkTheRunUnlessWaived() {
    Scenario<KernelSettings> scenario = booting("grubby", GUIDE);
    scenario.node(0).file(Machines.GPU + "mem_info_gtt_total", "67154759680\n");

    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("may use 64043 MiB");
    assertThat(((Finding.Satisfied) scenario.waive("gtt").inspect(0)).warnings()).hasSize(1);
  }

  @Test
  void withoutAGpuTheEffectIsReportedAsUnchecked() {
    Scenario<KernelSettings> scenario = booting("grubby", GUIDE);
    scenario.node(0).files().keySet().removeIf(path -> path.startsWith(Machines.GPU));

    assertThat(((Finding.Satisfied) scenario.inspect(0)).notes())
        .singleElement()
        .asString()
        .contains("not checked");
  }

  @Test
  void amdsOwnDriverBuildGetsItsOwnParameterToo() {
    Scenario<KernelSettings> scenario = booting("grub", USERS);
    scenario.node(0).file("/sys/module/amdttm/version", "");
    scenario.converge();

    assertThat(Machines.running(scenario.node(0)))
        .contains("amdttm.pages_limit=32505856")
        .doesNotContain("amdttm.pages_limit=7");
  }

  @Test
  void thePlanWarnsOfADiskThatAsksForItsPassphrase() {
    Scenario<KernelSettings> scenario = booting("grubby", "ro rd.luks.uuid=luks-1");

    Finding.Drift drift = (Finding.Drift) scenario.inspect(0);
    assertThat(drift.changes()).extracting(Change::kind).containsOnly(Change.Kind.AT_NEXT_BOOT);
    assertThat(drift.warnings()).singleElement().asString().contains("passphrase");
  }

  @Test
  void anUnknownBootLoaderGetsTheArgumentsToSetByHand() {
    assertThat(booting("none", "ro").inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains(GUIDE);
    assertThat(booting("none", GUIDE).inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  @ParameterizedTest
  @CsvSource({
    "none, ro, true",
    "none, " + GUIDE + ", false",
    "grubby, ro, false",
    "grub, ro, false"
  })
  void anUnknownBootLoaderIsNamedBeforeAnyChange(String loader, String arguments, boolean parks) {
    Finding finding =
        Scenario.of(
                new CheckBootLoader(), new KernelSettings(Iommu.PT, Optional.empty(), List.of()), 1)
            .eachNode(node -> install(node, loader, arguments))
            .inspect(0);

    assertThat(finding).isInstanceOf(parks ? Finding.NeedsOperator.class : Finding.Satisfied.class);
  }

  @Test
  void aValueThatGrubbyWouldMangleIsRefusedBeforeAnyChange() {
    Scenario<KernelSettings> scenario =
        booting("grubby", "ro pci=resource_alignment=20@1:0.0;2:0.0");

    assertThat(scenario.converge().get(0)).asString().contains("cannot safely rewrite");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void itTellsWhetherTheNodeHasHadAKernelTrial() {
    Scenario<KernelSettings> scenario = booting("grubby", GUIDE);
    assertThat(((Finding.Satisfied) scenario.inspect(0)).facts())
        .containsEntry(KeepKernel.TRIED, "false");
    scenario.node(0).file(KeepKernel.RECORD, "standing=6.19.2\n");
    assertThat(((Finding.Satisfied) scenario.inspect(0)).facts())
        .containsEntry(KeepKernel.TRIED, "true");
  }

  @Test
  void aSatisfiedNodeIsReadInOneRoundTrip() {
    Scenario<KernelSettings> scenario = booting("grubby", GUIDE);
    scenario.inspect(0);

    assertThat(scenario.node(0).commands())
        .extracting(command -> command.arguments().get(0))
        .containsExactly("batch-read.sh", "grubby", "grubby-defaults.sh", "grub-settings.sh");
  }

  @Test
  void aSizeBeyondTheRamIsTracedToKdump() {
    Scenario<KernelSettings> scenario =
        scenario(
            new KernelSettings(Iommu.PT, Optional.of(124), List.of()),
            node -> install(node, "grubby", GUIDE + " crashkernel=64G-:2G"));
    scenario.node(0).file("/proc/meminfo", "MemTotal: 128900000 kB");

    assertThat(((Finding.Satisfied) scenario.inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("crashkernel=64G-:2G", "gtt-gib to 122");
  }

  @Test
  void aSizeInMibIsRefused() {
    assertThatThrownBy(() -> new KernelSettings(Iommu.PT, Optional.of(126_976), List.of()))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining("not 126976");
  }

  private static Scenario<KernelSettings> booting(String loader, String arguments) {
    return scenario(
        new KernelSettings(Iommu.PT, Optional.empty(), List.of()),
        node -> install(node, loader, arguments));
  }

  private static Scenario<KernelSettings> scenario(
      KernelSettings settings, Consumer<FakeNode> machine) {
    return Scenario.of(new SetArguments(), settings, 1).eachNode(machine);
  }

  /** On Debian the arguments are split over GRUB's two variables. */
  private static void install(FakeNode node, String loader, String arguments) {
    int middle = Math.max(0, arguments.indexOf(' ', arguments.length() / 3));
    switch (loader) {
      case "grubby" -> Machines.fedora(node, arguments);
      case "grub" ->
          Machines.debian(
              node, arguments.substring(0, middle), arguments.substring(middle).strip());
      default -> Machines.hardware(node, arguments);
    }
  }
}
