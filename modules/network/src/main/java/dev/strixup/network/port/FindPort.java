package dev.strixup.network.port;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.StateFiles;
import dev.strixup.network.Transport;
import dev.strixup.network.node.LinkTraining;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Finds the node's fabric interface. It runs after the kernel's steps, because pci=realloc may
 * reveal a card.
 */
@Component(service = Step.class)
public final class FindPort implements Step<NetworkSettings> {
  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.port", NetworkSettings.class)
        .after("network.manager", "host.packages", "kernel")
        .gives(NetworkFacts.END)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      return Finding.satisfied()
          .fact(NetworkFacts.END, FabricEnd.LOOPBACK.toFact())
          .note("A single node needs no fabric.");
    }
    Node node = inspection.node();
    Transport wanted = inspection.settings().transport();
    Optional<String> named =
        Optional.ofNullable(inspection.settings().interfaces().get(node.name()));
    Ports ports = Ports.of(node);
    List<Port> best = PortChoice.best(ports, inspection.settings(), node.name());
    Optional<Finding> hidden = reveal(inspection, ports, best);
    if (hidden.isPresent()) {
      return hidden.get();
    }
    if (wanted == Transport.AUTO && named.isEmpty() && fallsBack(ports, best)) {
      // A Thunderbolt interface exists only while the other node is up.
      return Stream.of(node, inspection.peers().get(0)).anyMatch(LinkTraining::afterBoot)
          ? Finding.waiting("Waiting for " + ports.saved().orElseThrow() + " to appear")
          : parked(PortProblems.gone(ports));
    }
    if (best.size() == 1 && best.get(0).cable() != Port.Cable.OUT) {
      Port port = best.get(0);
      return named.isEmpty() && mayBeBeaten(port, ports, wanted) && LinkTraining.afterBoot(node)
          ? Finding.waiting("Waiting to see whether a spare port gets a link")
          : found(port, wanted);
    }
    boolean unplugged = !best.isEmpty() && best.get(0).cable() == Port.Cable.OUT;
    if (best.isEmpty() || unplugged) {
      if (LinkTraining.afterBoot(node)
          || (wanted == Transport.THUNDERBOLT
              && LinkTraining.afterBoot(inspection.peers().get(0)))) {
        return Finding.waiting("Waiting for the fabric's link to come up");
      }
      return parked(
          unplugged
              ? PortProblems.unplugged(ports, best)
              : PortProblems.absent(ports, named, wanted));
    }
    return parked(PortProblems.ambiguous(node, ports, best));
  }

  @Override
  public Removal removal(Inspection<NetworkSettings> inspection, Removal.Depth depth) {
    if (depth != Removal.Depth.PURGE) {
      return Removal.of(List.of());
    }
    Removal driver = ThunderboltDriver.removal(inspection.node());
    List<Change> changes = new ArrayList<>(SwitchedOnPorts.removal(inspection.node()));
    changes.addAll(driver.changes());
    return new Removal(changes, driver.left());
  }

  /** Loads the drivers and switches on the ports that are needed to see every candidate. */
  private static Optional<Finding> reveal(
      Inspection<NetworkSettings> inspection, Ports ports, List<Port> best) {
    Node node = inspection.node();
    NetworkSettings settings = inspection.settings();
    if (settings.transport() != Transport.ETHERNET
        && !settings.interfaces().containsKey(node.name())
        && lacksIpOverInfiniBand(ports)) {
      return Optional.of(
          Finding.drift(
                  Change.of(
                      "Load the ib_ipoib module", Command.of("modprobe", "ib_ipoib").asRoot()))
              .because(
                  new Problem(
                      "The InfiniBand card has no network interface",
                      ports.rdmaLinks().toString(),
                      "Load ib_ipoib, and list it in /etc/rdma/modules/infiniband.conf.")));
    }
    List<Change> changes = new ArrayList<>();
    if (best.stream().noneMatch(port -> port.kind().isRdma())) {
      changes.addAll(ports.thunderbolt().changes(settings.transport()));
    }
    List<Port> off = ports.switchedOff(settings, node.name());
    // Every boot switches them off again, so this is skipped for a cluster that already runs on its
    // LAN.
    if (!off.isEmpty()
        && !(best.get(0).inUse()
            && NodeFiles.ROOT.read(inspection.head(), StateFiles.LINK_PROOF).isPresent())) {
      changes.add(SwitchedOnPorts.add(node, off));
    }
    return changes.isEmpty() ? Optional.empty() : Optional.of(Finding.drift(changes));
  }

  /**
   * Whether the fabric's interface has vanished, and no card or cable took over under a new name.
   */
  private static boolean fallsBack(Ports ports, List<Port> best) {
    return ports.saved().filter(name -> ports.named(name).isEmpty()).isPresent()
        && best.stream().allMatch(port -> port.inUse() || port.kind() == Transport.ETHERNET);
  }

  /** The link of a spare port may come up some seconds after the one that carries SSH. */
  private static boolean mayBeBeaten(Port port, Ports ports, Transport wanted) {
    return (port.inUse()
            && ports.all().stream()
                .anyMatch(other -> other.use() == Port.Use.SPARE && other.offers(wanted)))
        || (wanted == Transport.AUTO
            && port.kind() == Transport.ETHERNET
            && ports.thunderbolt().seesAHost());
  }

  private static Finding parked(Problem problem) {
    return new Finding.NeedsOperator(List.of(problem));
  }

  private static boolean lacksIpOverInfiniBand(Ports ports) {
    return ports.rdmaLinks().stream().anyMatch(link -> link.isInfiniBand() && link.cabled())
        && ports.all().stream().noneMatch(port -> port.kind() == Transport.INFINIBAND);
  }

  private static Finding found(Port port, Transport wanted) {
    FabricEnd end = FabricEnd.of(port, wanted);
    Finding.Satisfied found = Finding.satisfied().fact(NetworkFacts.END, end.toFact());
    return wanted == Transport.AUTO && !end.transport().isRdma()
        ? found.note(
            "No RDMA device was found, so the nodes use TCP over " + end.transport().word() + ".")
        : found;
  }
}
