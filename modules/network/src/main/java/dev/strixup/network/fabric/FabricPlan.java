package dev.strixup.network.fabric;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.network.Cidr;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.Transport;
import dev.strixup.network.port.FabricEnd;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The plan for the whole fabric. Every node works it out from the same facts, so all agree.
 *
 * @param shared whether some node needs its end for SSH or a LAN, so every end is used as it is
 * @param addresses the fabric addresses, by node index
 */
record FabricPlan(Transport transport, boolean shared, List<Cidr> addresses, int mtu) {
  private static final int JUMBO = 9000;

  /** The MTU of IPoIB's datagram mode, given the 2 KiB that a subnet manager grants by default. */
  private static final int IP_OVER_INFINIBAND = 2044;

  static FabricPlan of(Inspection<NetworkSettings> inspection) {
    NetworkSettings settings = inspection.settings();
    List<FabricEnd> ends =
        inspection.nodes().stream().map(node -> FabricEnd.of(inspection, node)).toList();
    Transport transport = ends.get(0).transport();
    if (ends.stream().anyMatch(end -> end.transport() != transport)) {
      throw refusal(
          inspection,
          "The nodes have no transport in common",
          "Fit and cable the missing card, or set network.transport to ethernet.");
    }
    if (transport == Transport.THUNDERBOLT && ends.size() > 2) {
      throw refusal(
          inspection,
          "Thunderbolt joins two nodes, not " + ends.size(),
          "Join the nodes through a switch, and set network.transport to ethernet or roce.");
    }
    int mtu = mtu(settings, transport);
    List<Cidr> present = ends.stream().flatMap(end -> end.address().stream()).distinct().toList();

    boolean oneSubnet =
        present.size() == ends.size()
            && present.stream().map(address -> address.host(0)).distinct().count() == 1;
    if (ends.stream().anyMatch(FabricEnd::inUse)) {
      if (!oneSubnet && !ends.stream().allMatch(FabricEnd::inUse)) {
        throw refusal(
            inspection,
            "Some nodes would use the link that carries SSH or their LAN, and others a spare port",
            "Cable a spare port on every node, or name the interfaces under network.interfaces.");
      }
      if (present.size() < ends.size()) {
        throw refusal(
            inspection,
            "Two nodes have the same address on the link that they would share",
            "Cable a spare port on every node, or give each node an address of its own.");
      }
      return new FabricPlan(transport, true, present, mtu);
    }

    Optional<Cidr> chosen = settings.subnet().map(Cidr::of);
    if (oneSubnet && chosen.map(present.get(0).host(0)::equals).orElse(true)) {
      return new FabricPlan(transport, false, present, mtu);
    }
    Cidr subnet = subnet(settings, ends.size());
    return new FabricPlan(
        transport,
        false,
        IntStream.rangeClosed(1, ends.size()).mapToObj(subnet::host).toList(),
        mtu);
  }

  static int mtu(NetworkSettings settings, Transport transport) {
    return settings.mtu().orElse(transport == Transport.INFINIBAND ? IP_OVER_INFINIBAND : JUMBO);
  }

  static Cidr subnet(NetworkSettings settings, int nodes) {
    return Cidr.of(settings.subnet().orElse(nodes <= 2 ? "192.168.100.0/30" : "192.168.100.0/24"));
  }

  private static StepFailure refusal(Inspection<?> inspection, String problem, String remedy) {
    String evidence =
        inspection.nodes().stream()
            .map(node -> node.name() + ": " + describe(FabricEnd.of(inspection, node)))
            .collect(joining("\n"));
    return new StepFailure(new Problem(problem, evidence, remedy));
  }

  private static String describe(FabricEnd end) {
    return end.name()
        + ", "
        + end.transport().word()
        + end.address().map(address -> ", " + address).orElse("")
        + (end.inUse() ? ", in use" : ", spare");
  }
}
