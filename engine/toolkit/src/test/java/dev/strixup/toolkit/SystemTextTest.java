package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.NotEmpty;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parsers of os-release, versions and crypttab. */
class SystemTextTest {
  @Test
  void aDerivativeInstallsAsItsAncestorDoes() {
    assertThat(OsRelease.parse("ID=nobara\nID_LIKE=\"rhel centos fedora\"").packages())
        .contains(Packages.DNF);
    assertThat(OsRelease.parse("ID='linuxmint'\nID_LIKE=ubuntu").packages()).contains(Packages.APT);
    assertThat(OsRelease.parse("ID=arch").packages()).isEmpty();
  }

  @Property(seed = "1", tries = 200)
  void aFieldIsFoundAmidAnyText(@ForAll String noise, @ForAll @AlphaChars @NotEmpty String value) {
    assertThat(OsRelease.parse(noise + "\nVERSION_ID=\"" + value + "\"\n").version())
        .isEqualTo(value);
  }

  @Property(seed = "2", tries = 200)
  void versionsCompareAsNumbers(
      @ForAll @IntRange(max = 200) int one, @ForAll @IntRange(max = 200) int other) {
    assertThat(Version.atLeast("6.18." + one, "6.18." + other)).isEqualTo(one >= other);
  }

  @Property(seed = "3", tries = 200)
  void anyTextIsAVersionNoOlderThanItself(@ForAll String text) {
    assertThat(Version.atLeast(text, text)).isTrue();
  }

  @Property(seed = "4", tries = 200)
  void aDiskWithoutAKeyIsFoundAmidAnyText(@ForAll String noise) {
    assertThat(DiskPassphrase.evidence(noise + "\nroot UUID=1 none", noise)).isPresent();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "luks-1 UUID=1 none discard             | ro                | true",
        "luks-1 UUID=1                          | ro                | true",
        "luks-1 UUID=1 - tpm2-device=auto       | rd.luks.uuid=1 ro | false",
        "data UUID=1 /root/key luks             | ro                | false",
        "data UUID=1 none luks,noauto           | ro                | false",
        "'# <target> <source> <key> <options>'  | ro rd.luks.uuid=1 | true",
        "'# <target> <source> <key> <options>'  | ro quiet          | false"
      })
  void onlyADiskThatAsksAtBootGetsAWarning(String crypttab, String commandLine, boolean asks) {
    assertThat(DiskPassphrase.evidence(crypttab, commandLine).isPresent()).isEqualTo(asks);
  }
}
