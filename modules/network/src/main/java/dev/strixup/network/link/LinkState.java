package dev.strixup.network.link;

import dev.strixup.network.port.FabricEnd;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Digest;
import java.util.List;

/**
 * The state of a node's link on which a measurement depends.
 *
 * @param stamp changes at each boot, and whenever the link drops or is reconfigured
 * @param capacityGigabits what the cable and the PCIe slot allow; 0 if unknown, or if RDMA is
 *     emulated in software
 */
record LinkState(String stamp, double capacityGigabits) {
  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

  static List<String> files(FabricEnd end) {
    String net = net(end);
    return List.of(
        BOOT_ID,
        net + "carrier_changes",
        net + "speed",
        net + "device/current_link_speed",
        net + "device/current_link_width",
        net + "device/infiniband/*");
  }

  static LinkState from(BatchRead batch, FabricEnd end, String address, int mtu) {
    String net = net(end);
    String stamp =
        Digest.ofInputs(
            List.of(
                batch.text(BOOT_ID),
                batch.text(net + "carrier_changes"),
                end.name(),
                end.rdmaDevice(),
                address,
                String.valueOf(mtu)));
    double slot = slotGigabits(batch, net + "device/");
    boolean software =
        end.transport().isRdma()
            && batch.file(net + "device/infiniband/" + end.rdmaDevice()).isEmpty();
    double cable = batch.number(net + "speed").orElse(0) / 1000.0;
    return new LinkState(stamp, software || cable <= 0 || slot <= 0 ? 0 : Math.min(cable, slot));
  }

  static LinkState fromFact(String fact) {
    String[] fields = fact.split(" ");
    return new LinkState(fields[0], Double.parseDouble(fields[1]));
  }

  String toFact() {
    return stamp + " " + capacityGigabits;
  }

  /** PCIe codes 8 bits in 10 up to 5 GT/s, and 128 in 130 from 8 GT/s on. */
  private static double slotGigabits(BatchRead batch, String device) {
    String speed = batch.text(device + "current_link_speed").split(" ", 2)[0];
    double transfers = speed.matches("\\d{1,3}(\\.\\d)?") ? Double.parseDouble(speed) : 0;
    return transfers
        * (transfers < 8 ? 0.8 : 128 / 130.0)
        * batch.number(device + "current_link_width").orElse(0);
  }

  private static String net(FabricEnd end) {
    return "/sys/class/net/" + end.name() + "/";
  }
}
