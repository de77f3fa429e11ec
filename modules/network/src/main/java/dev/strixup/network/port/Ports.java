package dev.strixup.network.port;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.StateFiles;
import dev.strixup.network.Transport;
import dev.strixup.network.config.NetworkSetup;
import dev.strixup.network.node.RdmaLink;
import dev.strixup.network.node.Routing;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a node's network interfaces and their RDMA devices, without relying on their names.
 *
 * @param saved the interface for which strixup has saved settings; it may be gone
 */
public record Ports(
    List<Port> all,
    List<RdmaLink> rdmaLinks,
    Optional<String> saved,
    ThunderboltDriver thunderbolt) {
  private static final String NET = "/sys/class/net/";
  private static final String ETHERNET = "1";
  private static final String INFINIBAND = "32";
  private static final Command CONNECTION = Command.of("printenv", "SSH_CONNECTION");
  private static final List<String> FILES =
      Stream.of(
              "type",
              "flags",
              "carrier",
              "dev_port",
              "uevent",
              "upper_*",
              "tun_flags",
              "device/driver",
              "device/infiniband/*")
          .map(file -> NET + "*/" + file)
          .toList();

  public static Ports of(Node node) {
    BatchRead batch =
        BatchRead.of(
            node,
            Stream.of(FILES, ThunderboltDriver.FILES, List.of(StateFiles.FABRIC_BEFORE))
                .flatMap(List::stream)
                .toList(),
            RdmaLink.LIST,
            Routing.ADDRESSES,
            Routing.ROUTES,
            Routing.DEFAULT_ROUTES_6,
            NetworkSetup.PROFILE,
            CONNECTION);
    Routing routing = Routing.from(batch);
    List<RdmaLink> links = RdmaLink.parse(batch.output(RdmaLink.LIST).stdout());
    String[] connection = batch.output(CONNECTION).text().split(" ");
    String sshAddress =
        connection.length == 4 ? connection[2].replaceAll("^::ffff:(?=.*\\.)|%.*", "") : "";
    return new Ports(
        batch.paths(NET + "*/type").stream()
            .map(path -> path.split("/")[4])
            .flatMap(name -> port(name, batch, routing, links, sshAddress).stream())
            .toList(),
        links,
        NetworkSetup.savedDevice(batch),
        new ThunderboltDriver(batch));
  }

  /** Returns the spare ports that are off, if the choice depends on whether they have a cable. */
  public List<Port> switchedOff(NetworkSettings settings, String node) {
    List<Port> best = PortChoice.best(this, settings, node);
    boolean lan = best.stream().anyMatch(Port::inUse) && !settings.interfaces().containsKey(node);
    if (!lan && best.size() < 2) {
      return List.of();
    }
    return (lan ? all : best)
        .stream()
            .filter(port -> port.use() == Port.Use.SPARE && port.cable() == Port.Cable.UNKNOWN)
            .filter(port -> port.offers(settings.transport()))
            .toList();
  }

  public Optional<Port> named(String name) {
    return all.stream().filter(port -> port.name().equals(name)).findFirst();
  }

  @Override
  public String toString() {
    return all.isEmpty()
        ? "no interface"
        : String.join(", ", all.stream().map(Port::toString).toList());
  }

  private static Optional<Port> port(
      String name, BatchRead batch, Routing routing, List<RdmaLink> links, String sshAddress) {
    String folder = NET + name + "/";
    String type = batch.text(folder + "type");
    // A member of a bridge or a bond, or the parent of a VLAN, may carry SSH without showing it.
    if (!List.of(ETHERNET, INFINIBAND).contains(type)
        || !batch.paths(folder + "upper_*").isEmpty()) {
      return Optional.empty();
    }
    Port.Use use = Port.Use.SPARE;
    if (routing.has(name, sshAddress)) {
      use = Port.Use.SSH;
    } else if (routing.hasGateway(name) || routing.hasLease(name)) {
      use = Port.Use.LAN;
    } else if (NetworkSetup.savedDevice(batch).equals(Optional.of(name))) {
      use = Port.Use.FABRIC;
    }
    if (use == Port.Use.SPARE && isVirtual(name, batch)) {
      return Optional.empty();
    }
    Optional<RdmaLink> rdma = rdma(name, batch, links);
    Transport kind = Transport.ETHERNET;
    if (type.equals(INFINIBAND) || rdma.filter(RdmaLink::isInfiniBand).isPresent()) {
      kind = Transport.INFINIBAND;
    } else if (rdma.isPresent()) {
      kind = Transport.ROCE;
    } else if (batch.text(folder + "device/driver").equals("thunderbolt-net")) {
      kind = Transport.THUNDERBOLT;
    }
    if (kind.isRdma() && rdma.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Port(
            name,
            kind,
            cable(folder, batch, rdma),
            use,
            rdma,
            routing.ipv4(name).stream().findFirst()));
  }

  /** Bridges, tunnels, Wi-Fi and similar interfaces cannot be spare ports. */
  private static boolean isVirtual(String name, BatchRead batch) {
    return batch.text(NET + name + "/uevent").matches("(?s).*DEVTYPE=(?!bond|vlan).*")
        || batch.file(NET + name + "/tun_flags").isPresent();
  }

  private static Port.Cable cable(String folder, BatchRead batch, Optional<RdmaLink> rdma) {
    // IPoIB has no carrier until a subnet manager runs, so the RDMA port's state is used instead.
    if (rdma.filter(RdmaLink::isInfiniBand).isPresent()) {
      return rdma.get().cabled() ? Port.Cable.IN : Port.Cable.OUT;
    }
    if (!batch.text(folder + "flags").matches("0x\\p{XDigit}*[13579bdf]")) {
      return Port.Cable.UNKNOWN;
    }
    return batch.text(folder + "carrier").equals("1") ? Port.Cable.IN : Port.Cable.OUT;
  }

  /**
   * Older kernels name no netdev for InfiniBand, so this falls back to the PCI device and port
   * number.
   */
  private static Optional<RdmaLink> rdma(String name, BatchRead batch, List<RdmaLink> links) {
    String folder = NET + name + "/";
    long port = batch.number(folder + "dev_port").orElse(0) + 1;
    return Stream.concat(
            links.stream().filter(link -> link.netdev().equals(name)),
            links.stream()
                .filter(link -> link.netdev().isEmpty() && link.port() == port)
                .filter(
                    link -> batch.file(folder + "device/infiniband/" + link.device()).isPresent()))
        .findFirst();
  }
}
