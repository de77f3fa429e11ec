package dev.strixup.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.testkit.Captures;
import dev.strixup.toolkit.Fields;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  private static final WantedArguments WANTED =
      WantedArguments.of(KernelSettings.Iommu.PT, 126_976, false);
  private static final List<String> HARMLESS =
      List.of(
          "ro",
          "pci=noaer",
          "amd_iommu=pt",
          "amdttm.pages_limit=1",
          "$tuned_params",
          "pci=nomsi,realloc=off");

  @Test
  void realCommandLinesSplitIntoWholeWords() {
    CommandLine both = CommandLine.parse(Captures.read("proc-cmdline/strix-ttm-and-amdttm.txt"));
    assertThat(both.setting("ttm.pages_limit")).containsExactly("ttm.pages_limit=32768000");
    assertThat(both.setting("amdgpu.gttsize")).isEmpty();

    assertThat(CommandLine.parse(Captures.read("proc-cmdline/strix-nobara-96g.txt")).words())
        .contains("ttm.pages_limit=25165824", "amdgpu.cwsr_enable=0", "rootflags=subvol=@");
    assertThat(CommandLine.parse(Captures.read("proc-cmdline/jc-quoted-values.txt")).words())
        .contains("ocs_daemonon=ssh lighttpd", "ocs_live_extra_param=", "vga=788");
  }

  @ParameterizedTest
  @CsvSource({
    "fedora43-default, 1, $tuned_params",
    "fedora37-all-luks-rescue, 4, rootflags=subvol=root",
    "rhel9-all, 2, retbleed=stuff",
    "rhel7-unquoted, 2, 'console=ttyS0,115200n8'"
  })
  void grubbysLinuxEntriesAreRead(String sample, int linuxEntries, String word) {
    List<CommandLine> entries = Grubby.entries(Captures.read("grubby-info/" + sample + ".txt"));

    assertThat(entries)
        .hasSize(linuxEntries)
        .allSatisfy(entry -> assertThat(entry.words()).contains(word));
    assertThat(WANTED.missingFrom(entries.get(0))).isEqualTo(WANTED.words());
  }

  @Test
  void aQuotedValueStaysInItsWordAndANameMatchesOnlyItself() {
    CommandLine line =
        CommandLine.parse("amdttm.pages_limit=1 ttm.pages_limit=2 note=\"a b\" none=\"\" x=y=@\n");

    assertThat(line.words())
        .containsExactly("amdttm.pages_limit=1", "ttm.pages_limit=2", "note=a b", "none=", "x=y=@");
    assertThat(line.setting("ttm.pages_limit")).containsExactly("ttm.pages_limit=2");
  }

  @Test
  void onlyEntriesWithArgumentsAreReadFromGrubby() {
    String info =
        """
        index=0
        kernel="/boot/vmlinuz-6.18.1"
        args="ro $extra console=ttyS1,9600"
        index=1
        non linux entry
        index=2
        kernel=/boot/vmlinuz-6.17.1
        args="ro single"
        """;

    assertThat(Grubby.entries(info))
        .extracting(CommandLine::words)
        .containsExactly(List.of("ro", "$extra", "console=ttyS1,9600"), List.of("ro", "single"));
  }

  @Test
  void amdIommuPtIsNotIommuPt() {
    Fields defaults = Fields.parse("GRUB_CMDLINE_LINUX=\"amd_iommu=pt iommu=soft\"\n", '=');
    CommandLine line = CommandLine.parse(defaults.get("GRUB_CMDLINE_LINUX"));

    assertThat(WANTED.missingFrom(line)).contains("iommu=pt");
    assertThat(WANTED.conflictsIn(line)).containsExactly("iommu=soft");
  }

  @Test
  void aRealFileWithAmdIommuPtStillLacksIommuPt() {
    String line =
        Fields.parse(Captures.read("default-grub/fedora-amd-iommu-pt-trap.txt"), '=')
            .get("GRUB_CMDLINE_LINUX");

    assertThat(WANTED.missingFrom(CommandLine.parse(line))).contains("iommu=pt");
    assertThat(WANTED.conflictsIn(CommandLine.parse(line))).containsExactly("iommu=1");
  }

  @Test
  void aWordThatOnlyMovedIsNotRecordedAsStrixupsOwn() {
    assertThat(
            Grubby.editsBetween(
                List.of("pci=noaer", "ro", "quiet", "iommu=1"),
                List.of("ro", "quiet", "iommu=pt", "pci=noaer")))
        .isEqualTo("- iommu=1\n+ iommu=pt\n");
  }

  @Test
  void whatFollowsTwoHyphensIsNotForTheKernel() {
    assertThat(CommandLine.parse("ro -- iommu=pt").words()).containsExactly("ro");
  }

  @Property(seed = "1", tries = 300)
  void mendingGivesALineThatHoldsAndKeepsTheRest(@ForAll("lines") List<String> words) {
    CommandLine mended = WANTED.mended(new CommandLine(words));

    assertThat(WANTED.holdIn(mended)).isTrue();
    assertThat(WANTED.mended(mended)).isEqualTo(mended);
    assertThat(mended.words().stream().filter(HARMLESS::contains))
        .containsExactlyElementsOf(words.stream().filter(HARMLESS::contains).toList());
  }

  @Property(seed = "2", tries = 300)
  void anyTextIsReadWithoutEmptyWords(@ForAll String text) {
    assertThat(CommandLine.parse(text).words()).doesNotContain("");
    assertThat(Grubby.entries("args=" + text)).isNotEmpty();
    assertThat(GrubDropIn.firstEntry("\tlinux /vmlinuz ro\n" + text).words()).containsExactly("ro");
  }

  @Provide
  Arbitrary<List<String>> lines() {
    return Arbitraries.oneOf(
            Arbitraries.of(HARMLESS),
            Arbitraries.of(WANTED.words()),
            Arbitraries.of(
                "iommu=off",
                "amd_iommu=off",
                "pci=realloc=off",
                "pcie_aspm=force",
                "ttm.pages_limit=5"))
        .list()
        .ofMaxSize(10);
  }
}
