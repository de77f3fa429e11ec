package dev.strixup.firmware;

import dev.strixup.toolkit.Fields;
import java.util.Optional;

/**
 * What {@code ethtool -i} prints.
 *
 * @param firmware the version alone, without the ids that follow it; blank if the card tells none
 */
record DriverInfo(String driver, String firmware) {
  static DriverInfo parse(String output) {
    Fields fields = Fields.parse(output, ':');
    String firmware = fields.get("firmware-version").split("[\\s,]", 2)[0];
    return new DriverInfo(fields.get("driver"), firmware.equals("N/A") ? "" : firmware);
  }

  /** Whether an Intel NVM version is at least the given one; empty if it cannot be read. */
  Optional<Boolean> nvmAtLeast(String oldest) {
    return nvm(firmware).map(found -> found >= nvm(oldest).orElseThrow());
  }

  /** The ice driver prints both parts in hexadecimal, so 4.a0 follows 4.91. */
  private static Optional<Integer> nvm(String version) {
    return version.matches("\\p{XDigit}{1,2}\\.\\p{XDigit}{2}")
        ? Optional.of(Integer.parseInt(version.replace(".", ""), 16))
        : Optional.empty();
  }
}
