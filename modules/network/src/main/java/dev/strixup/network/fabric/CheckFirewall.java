package dev.strixup.network.fabric;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.Cidr;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.port.Port;
import dev.strixup.network.port.PortChoice;
import dev.strixup.network.port.Ports;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.firewall.Barrier;
import dev.strixup.toolkit.firewall.Opening;
import dev.strixup.toolkit.firewall.PacketFilter;
import dev.strixup.toolkit.firewall.Traffic;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Checks for firewall rules that strixup would not change and that are certain to block the other
 * nodes. For rules that only might block them, a later step tests a real connection.
 */
@Component(service = Step.class)
public final class CheckFirewall implements Step<NetworkSettings> {
  private static final String CHECK = "firewall";

  /** The nodes use ports all over the range; this is the one on which the link is measured. */
  private static final Traffic TRAFFIC = Traffic.tcp(18516);

  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.firewall", NetworkSettings.class).preflight().checks(CHECK).build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    Checklist checklist = new Checklist(inspection);
    if (inspection.peers().isEmpty()) {
      return checklist.finding();
    }
    PacketFilter filter = PacketFilter.of(inspection.node());
    // strixup opens ufw only for what comes in.
    List<Barrier> barriers =
        Stream.concat(
                filter.barriers(TRAFFIC).stream().filter(barrier -> !barrier.isDriven()),
                filter.barriers(TRAFFIC.outgoing()).stream())
            .toList();
    for (Barrier barrier : barriers) {
      if (barrier.stops() == Barrier.Stops.ALL) {
        List<Opening> peers =
            inspection.peers().stream().map(peer -> expectedAddress(inspection, peer)).toList();
        checklist.fail(
            CHECK,
            new Problem(
                "Firewall rules made with %s stop TCP %s the other nodes"
                    .formatted(barrier.tool(), barrier.traffic().incoming() ? "from" : "to"),
                barrier.evidence(),
                barrier.remedy(peers)));
      }
    }
    return checklist.finding();
  }

  private static Opening expectedAddress(Inspection<NetworkSettings> inspection, Node peer) {
    NetworkSettings settings = inspection.settings();
    Ports ports = Ports.of(peer);
    Cidr planned = FabricPlan.subnet(settings, inspection.nodes().size()).host(peer.index() + 1);
    return Opening.source(
        PortChoice.best(ports, settings, peer.name()).stream()
            .filter(
                port ->
                    port.inUse()
                        ? ports.switchedOff(settings, peer.name()).isEmpty()
                        : settings.subnet().isEmpty())
            .findFirst()
            .flatMap(Port::address)
            .orElse(planned)
            .address());
  }
}
