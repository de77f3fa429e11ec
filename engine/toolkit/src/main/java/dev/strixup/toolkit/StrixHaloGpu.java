package dev.strixup.toolkit;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the gfx1151 GPU of Strix Halo and its successors. The compute driver reports the gfx
 * version of each GPU that it has initialised. Any other GPU can be recognised only by its PCI id.
 */
public final class StrixHaloGpu {
  private static final String GFX_VERSION = "110501";
  private static final String PCI_ID = "0x1002:0x1586";
  private static final String BUS = "/sys/bus/pci/devices/";
  private static final String TOPOLOGY = "/sys/class/kfd/kfd/topology/nodes/*/properties";

  /** The files that a {@link BatchRead} must include for the methods here. */
  public static final List<String> FILES = List.of(BUS + "*/vendor", BUS + "*/device", TOPOLOGY);

  private StrixHaloGpu() {}

  /** The GPU's PCI address, such as 0000:c3:00.0. */
  public static Optional<String> address(BatchRead batch) {
    List<String> ids =
        Stream.concat(Stream.of(PCI_ID), properties(batch).map(StrixHaloGpu::id).stream()).toList();
    return batch.paths(BUS + "*/vendor").stream()
        .map(path -> path.substring(BUS.length(), path.lastIndexOf('/')))
        .filter(
            address ->
                ids.contains(
                    batch.text(BUS + address + "/vendor")
                        + ":"
                        + batch.text(BUS + address + "/device")))
        .findFirst();
  }

  /** The GPU's properties from the compute driver, if the driver has initialised the GPU. */
  public static Optional<Fields> properties(BatchRead batch) {
    return batch.paths(TOPOLOGY).stream()
        .map(path -> Fields.parse(batch.text(path), ' '))
        .filter(fields -> fields.get("gfx_target_version").equals(GFX_VERSION))
        .findFirst();
  }

  private static String id(Fields properties) {
    return "0x%04x:0x%04x"
        .formatted(
            properties.number("vendor_id").orElse(0), properties.number("device_id").orElse(0));
  }
}
