package dev.strixup.network.fabric;

import dev.strixup.api.Inspection;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.network.Cidr;
import dev.strixup.network.InParallel;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.Transport;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.network.port.Port;
import dev.strixup.network.port.PortChoice;
import dev.strixup.network.port.Ports;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Component;

/** What {@code validate}, {@code status} and {@code init} report about the fabric. */
@Component(service = Subject.class)
public final class NetworkSubject implements Subject<NetworkSettings> {
  @Override
  public Class<NetworkSettings> settings() {
    return NetworkSettings.class;
  }

  @Override
  public Map<String, String> validate(NetworkSettings settings, List<String> nodeNames) {
    for (String name : new TreeSet<>(settings.interfaces().keySet())) {
      if (!nodeNames.contains(name)) {
        throw new InvalidSetting(
            "interfaces",
            "There is no node named " + name,
            "The nodes are " + String.join(", ", nodeNames) + ".");
      }
    }
    Cidr subnet = FabricPlan.subnet(settings, nodeNames.size());
    if (subnet.capacity() < nodeNames.size()) {
      throw new InvalidSetting(
          "subnet",
          subnet + " has room for " + subnet.capacity() + " nodes, not " + nodeNames.size(),
          "Use a larger subnet, such as a /24.");
    }
    if (settings.transport() == Transport.THUNDERBOLT && nodeNames.size() > 2) {
      throw new InvalidSetting(
          "transport",
          "Thunderbolt joins two nodes, not " + nodeNames.size(),
          "Join the nodes through a switch, and use ethernet or roce.");
    }
    return Map.of();
  }

  @Override
  public List<Table> status(Inspection<NetworkSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      return List.of();
    }
    Node node = inspection.node();
    Table table =
        Table.of(
            "fabric",
            "Fabric",
            Table.text("node", "Node"),
            Table.text("interface", "Interface"),
            Table.text("transport", "Transport"),
            Table.text("address", "Address"),
            Table.text("link", "Link"));
    List<Port> best = PortChoice.best(Ports.of(node), inspection.settings(), node.name());
    if (best.size() != 1) {
      return List.of(table.row(node.name(), "", "", "", best.isEmpty() ? "absent" : "not chosen"));
    }
    FabricEnd end = FabricEnd.of(best.get(0), inspection.settings().transport());
    return List.of(
        table.row(
            node.name(),
            end.name(),
            (end.transport().word() + " " + end.rdmaDevice()).strip(),
            end.address().map(Cidr::toString).orElse(""),
            best.get(0).cable() == Port.Cable.IN ? "up" : "down"));
  }

  /**
   * Pins a fast transport, so that a card or a cable which vanishes is an error rather than a slow
   * cluster.
   */
  @Override
  public Proposal propose(List<Node> nodes) {
    if (nodes.size() < 2) {
      return new Proposal(List.of(), Map.of());
    }
    List<Ports> found = InParallel.map(nodes, Ports::of);
    List<List<Port>> best =
        found.stream().map(ports -> PortChoice.best(ports.all(), Transport.AUTO)).toList();
    List<String> comments = new ArrayList<>();
    IntStream.range(0, nodes.size())
        .forEach(i -> comments.add(nodes.get(i).name() + ": " + describe(best.get(i))));
    List<Transport> kinds =
        best.stream()
            .map(ports -> ports.isEmpty() ? Transport.AUTO : ports.get(0).kind())
            .distinct()
            .toList();
    Transport common = kinds.size() == 1 ? kinds.get(0) : Transport.AUTO;
    // Until its driver is loaded, a Thunderbolt cable shows no interface.
    if (common == Transport.ETHERNET
        && found.stream().allMatch(ports -> ports.thunderbolt().seesAHost())) {
      common = Transport.THUNDERBOLT;
    }
    boolean fast = common.isRdma() || (common == Transport.THUNDERBOLT && nodes.size() == 2);
    return new Proposal(comments, fast ? Map.of("transport", common.word()) : Map.of());
  }

  private static String describe(List<Port> ports) {
    if (ports.isEmpty()) {
      return "no interface for the fabric";
    }
    String names = String.join(" or ", ports.stream().map(Port::toString).toList());
    return ports.size() > 1 && ports.get(0).cable() != Port.Cable.OUT
        ? names + "; name one under interfaces"
        : names;
  }
}
