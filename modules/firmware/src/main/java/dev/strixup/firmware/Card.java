package dev.strixup.firmware;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Rules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A network card that has rules in hardware.json, or an RDMA device.
 *
 * @param info empty while the card has no network interface
 * @param iwarp the PCI addresses of its ports that are in iWARP mode
 */
record Card(
    PciDevice device,
    Optional<Rules> rules,
    Optional<DriverInfo> info,
    List<String> iwarp,
    Optional<PcieLink> link,
    Optional<PcieLink> bestLink) {

  /** Only Intel's out-of-tree irdma has this parameter. */
  static final String INTELS_OWN_DRIVER = "/sys/module/irdma/parameters/roce_ena";

  private static final int NOT_INSTALLED = 127;
  private static final List<String> LINK_FILES =
      List.of("current_link_speed", "current_link_width", "max_link_speed", "max_link_width");

  static List<Card> all(Node node) {
    List<String> files =
        new ArrayList<>(PciDevice.files("net/*", "infiniband/*", "infiniband/*/node_type"));
    files.addAll(List.of(OsRelease.PATH, INTELS_OWN_DRIVER));
    List<PciDevice> devices = PciDevice.all(BatchRead.of(node, files));
    Set<String> slots = new HashSet<>();
    return devices.stream()
        .filter(device -> rules(device).isPresent() || !device.names("infiniband").isEmpty())
        .filter(device -> slots.add(device.slot()))
        .map(device -> examine(node, device, devices))
        .toList();
  }

  /** Returns the model's name, such as "Intel E810". */
  String model() {
    return rules.map(known -> known.text("name")).orElse("RDMA card " + device.id());
  }

  String name() {
    return model() + " at " + device.address();
  }

  /** Returns the firmware version, or an empty string if it is unknown. */
  String firmware() {
    return info.map(DriverInfo::firmware).orElse("");
  }

  Family family() {
    return Family.of(OsRelease.parse(device.batch().text(OsRelease.PATH)));
  }

  /** Returns a summary, such as "Intel E810, firmware 4.91, PCIe 16 GT/s x4". */
  String describe() {
    return model()
        + (firmware().isEmpty() ? "" : ", firmware " + firmware())
        + link.map(found -> ", PCIe " + found).orElse("");
  }

  /** Reads the PCIe link of this card only, because reading a link wakes a sleeping device. */
  private static Card examine(Node node, PciDevice device, List<PciDevice> devices) {
    Optional<Command> ethtool =
        device.names("net").stream().findFirst().map(name -> Command.of("ethtool", "-i", name));
    List<String> paths = LINK_FILES.stream().map(device::path).toList();
    BatchRead batch = BatchRead.of(node, paths, ethtool.stream().toArray(Command[]::new));
    return new Card(
        device,
        rules(device),
        ethtool.map(batch::output).map(output -> info(node, device, output)),
        devices.stream()
            .filter(port -> port.slot().equals(device.slot()))
            .filter(port -> nodeTypes(port).anyMatch(type -> type.endsWith("RNIC")))
            .map(PciDevice::address)
            .toList(),
        PcieLink.parse(batch.text(paths.get(0)), batch.text(paths.get(1))),
        PcieLink.parse(batch.text(paths.get(2)), batch.text(paths.get(3))).map(PcieLink::inSlot));
  }

  /** A stock install may lack ethtool, but has devlink, which comes with ip. */
  private static DriverInfo info(Node node, PciDevice device, Output ethtool) {
    if (ethtool.exitCode() == NOT_INSTALLED) {
      Output devlink = node.probe(Command.of("devlink", "dev", "info", "pci/" + device.address()));
      if (devlink.ok()) {
        return DriverInfo.fromDevlink(devlink);
      }
    }
    return DriverInfo.fromEthtool(ethtool);
  }

  private static Stream<String> nodeTypes(PciDevice port) {
    return port.names("infiniband").stream()
        .map(name -> port.text("infiniband/" + name + "/node_type"));
  }

  /**
   * Finds the card's rules by PCI id rather than by driver. An E830 also uses the ice driver, but
   * numbers its firmware differently.
   */
  private static Optional<Rules> rules(PciDevice device) {
    return PciDevice.HARDWARE.objects("cards").stream()
        .filter(card -> card.texts("ids").contains(device.id()))
        .findFirst();
  }
}
