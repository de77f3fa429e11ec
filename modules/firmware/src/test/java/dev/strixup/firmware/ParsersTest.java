package dev.strixup.firmware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.testkit.Captures;
import dev.strixup.testkit.Program;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParsersTest {
  @ParameterizedTest
  @CsvSource({
    "ice-4.91, 4.91, true",
    "ice-4.22, 4.22, false",
    "ice-3.20, 3.20, false",
    "ice-2.50, 2.50, false",
    "igb-comma, 3.25, false",
    "iavf-na, '',",
    "mlx5-cx4lx, 14.23.1020,",
    "mlx5-cx5-psid, 16.35.2000,",
    "mlx4, 2.42.5000,",
    "r8169-empty-fw, '',",
    "virtio, '',",
    "thunderbolt-net, '',"
  })
  void realEthtoolOutputIsRead(String sample, String firmware, Boolean recent) {
    DriverInfo info = ethtool(Captures.read("ethtool-i/" + sample + ".txt"));

    assertThat(info.firmware()).isEqualTo(firmware);
    assertThat(info.nvmAtLeast("4.91").orElse(null)).isEqualTo(recent);
  }

  @ParameterizedTest
  @CsvSource({
    "4.a0 0x80011111 1.4000.0, 4.a0, true",
    "4.40 0x80012222 1.3000.0, 4.40, false",
    "'1.63, 0x80000333', 1.63, false",
    "22.40.1000 (MT_0000000001), 22.40.1000,",
    "N/A, '',",
    "'', '',"
  })
  void eachFormOfFirmwareVersionIsRead(String printed, String firmware, Boolean recent) {
    DriverInfo info =
        ethtool(
            "version: 6.18.1\nfirmware-version: " + printed + "\nexpansion-rom-version: 9.99\n");

    assertThat(info.firmware()).isEqualTo(firmware);
    assertThat(info.nvmAtLeast("4.91").orElse(null)).isEqualTo(recent);
  }

  @Test
  void theSchedulersLineIsNotMistakenForItsNeighbour() {
    String info =
        """
        MES_KIQ feature version: 2, firmware version: 0x00000071
        MES feature version: 2, firmware version: 0x00000085
        """;

    assertThat(GpuStack.mes(info)).isEqualTo("0x85");
  }

  @Test
  void aRealSchedulersVersionIsRead() {
    assertThat(GpuStack.mes(Captures.read("amdgpu_firmware_info/mes-0x80.txt"))).isEqualTo("0x80");
  }

  @Property(seed = "1", tries = 500)
  void nvmVersionsCompareAsTheDriverPrintsThem(
      @ForAll @IntRange(min = 3, max = 17) int major, @ForAll @IntRange(max = 255) int minor) {
    DriverInfo info = ethtool("firmware-version: %x.%02x 0x80000000 1.1.0".formatted(major, minor));

    assertThat(info.nvmAtLeast("4.91")).contains(major > 4 || (major == 4 && minor >= 0x91));
  }

  @Property(seed = "2", tries = 300)
  void oddTextNeitherThrowsNorHidesTheRealLine(@ForAll String noise) {
    assertThat(ethtool(noise + "\nfirmware-version: 5.00").nvmAtLeast("4.91")).contains(true);
    assertThat(ethtool("firmware-version: x" + noise).nvmAtLeast("4.91")).isEmpty();
    assertThat(GpuStack.mes(noise + "\nMES feature version: 1, firmware version: 0x00000086"))
        .isEqualTo("0x86");
    assertThat(CarveOutOption.parse(noise + "\n7: Medium (16 GB)"))
        .endsWith(new CarveOutOption("7", 16_384));
    assertThat(PcieLink.parse(noise, "x" + noise)).isEmpty();
  }

  private static DriverInfo ethtool(String text) {
    return DriverInfo.fromEthtool(Program.prints(text));
  }
}
