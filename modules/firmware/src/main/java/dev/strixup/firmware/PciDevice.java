package dev.strixup.firmware;

import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Rules;
import dev.strixup.toolkit.StrixHaloGpu;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A function on the PCI bus, as it was read from sysfs. */
record PciDevice(String address, BatchRead batch) {
  static final Rules HARDWARE = Rules.load(PciDevice.class, "hardware.json");
  private static final String BUS = "/sys/bus/pci/devices/";

  /** The patterns that read the ids and the given files of every device. */
  static List<String> files(String... names) {
    return Stream.concat(
            StrixHaloGpu.FILES.stream(), Stream.of(names).map(name -> BUS + "*/" + name))
        .toList();
  }

  static List<PciDevice> all(BatchRead batch) {
    return batch.paths(BUS + "*/vendor").stream()
        .map(path -> new PciDevice(path.split("/")[5], batch))
        .toList();
  }

  static Optional<PciDevice> gpu(BatchRead batch) {
    return StrixHaloGpu.address(batch).map(address -> new PciDevice(address, batch));
  }

  /** Returns the vendor and device ids, such as 8086:1592. */
  String id() {
    return (text("vendor") + ":" + text("device")).replace("0x", "");
  }

  /** The address without the function: the ports of one card share it. */
  String slot() {
    return address.replaceFirst("\\.\\d$", "");
  }

  String path(String name) {
    return BUS + address + "/" + name;
  }

  String text(String name) {
    return batch.text(path(name));
  }

  /** The names in one of the device's folders, which must have been read as {@code folder/*}. */
  List<String> names(String folder) {
    return batch.paths(path(folder + "/*")).stream()
        .map(path -> path.substring(path.lastIndexOf('/') + 1))
        .toList();
  }
}
