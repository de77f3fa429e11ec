package dev.strixup.firmware;

import dev.strixup.api.Output;
import java.util.Optional;

/**
 * What a card's driver reports about the card.
 *
 * @param firmware the version alone, without the ids that follow it; blank if the card reports none
 * @param evidence the line that has the version, or else what the tool printed
 */
record DriverInfo(String firmware, String evidence) {
  /** Parses the output of {@code ethtool -i}. */
  static DriverInfo fromEthtool(Output output) {
    return parse(output, "firmware-version:");
  }

  /**
   * Parses the output of {@code devlink dev info}, which lists the running versions before the
   * stored ones.
   */
  static DriverInfo fromDevlink(Output output) {
    return parse(output, "fw.psid.api ");
  }

  private static DriverInfo parse(Output output, String label) {
    Optional<String> line =
        output.stdout().lines().map(String::strip).filter(it -> it.startsWith(label)).findFirst();
    String firmware =
        line.map(it -> it.substring(label.length()).strip().split("[\\s,]", 2)[0]).orElse("");
    return new DriverInfo(firmware.equals("N/A") ? "" : firmware, line.orElse(output.tail()));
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
