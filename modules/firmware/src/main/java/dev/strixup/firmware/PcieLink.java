package dev.strixup.firmware;

import dev.strixup.toolkit.Rules;
import java.math.BigDecimal;
import java.util.Optional;

/** The speed of each lane of a PCIe link, and their number. */
record PcieLink(double gigatransfers, int lanes) {
  /** Parses the values in sysfs, where the speed reads like "16.0 GT/s PCIe", or "Unknown". */
  static Optional<PcieLink> parse(String speed, String width) {
    String number = speed.split(" ", 2)[0];
    return number.matches("\\d{1,3}(\\.\\d)?") && width.matches("\\d{1,2}")
        ? Optional.of(new PcieLink(Double.parseDouble(number), Integer.parseInt(width)))
        : Optional.empty();
  }

  /**
   * Returns the fastest link that this card can have in a Strix Halo board's slot, where x4 is
   * normal.
   */
  PcieLink inSlot() {
    Rules slot = PciDevice.HARDWARE.object("slot");
    return new PcieLink(
        Math.min(gigatransfers, slot.number("gigatransfers")),
        Math.min(lanes, (int) slot.number("lanes")));
  }

  boolean slowerThan(PcieLink other) {
    return gigatransfers * lanes < other.gigatransfers * other.lanes;
  }

  @Override
  public String toString() {
    return BigDecimal.valueOf(gigatransfers).stripTrailingZeros().toPlainString()
        + " GT/s x"
        + lanes;
  }
}
