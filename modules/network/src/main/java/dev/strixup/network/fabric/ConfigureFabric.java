package dev.strixup.network.fabric;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.Cidr;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.config.FabricConfig;
import dev.strixup.network.config.LiveLink;
import dev.strixup.network.config.NetworkSetup;
import dev.strixup.network.config.WantedLink;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.network.port.Port;
import dev.strixup.network.port.Ports;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Gives the fabric interface its address and MTU, now and after every boot. */
@Component(service = Step.class)
public final class ConfigureFabric implements Step<NetworkSettings> {
  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.profile", NetworkSettings.class)
        .after("network.subnet-manager")
        .needs(NetworkFacts.END)
        .gives(NetworkFacts.ADDRESS, NetworkFacts.INTERFACE, NetworkFacts.TRANSPORT)
        .gives(NetworkFacts.RDMA_DEVICE, NetworkFacts.RDMA_PORT)
        .gives(NetworkFacts.SHARED, NetworkFacts.MTU, NetworkFacts.MANAGER)
        .may("Give the link between the nodes an address and an MTU")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    Node node = inspection.node();
    FabricPlan fabric = FabricPlan.of(inspection);
    FabricEnd end = FabricEnd.of(inspection, node);
    Cidr address = fabric.addresses().get(node.index());
    Map<String, String> facts =
        Map.of(
            NetworkFacts.ADDRESS, address.address(),
            NetworkFacts.INTERFACE, end.name(),
            NetworkFacts.TRANSPORT, end.transport().word(),
            NetworkFacts.RDMA_DEVICE, end.rdmaDevice(),
            NetworkFacts.RDMA_PORT,
                end.rdmaDevice().isEmpty() ? "" : String.valueOf(end.rdmaPort()),
            NetworkFacts.SHARED, String.valueOf(fabric.shared()));
    Finding.Satisfied satisfied = new Finding.Satisfied(facts, List.of(), List.of(), List.of());
    if (fabric.shared()) {
      return asItIs(inspection, end, satisfied.fact(NetworkFacts.MANAGER, ""));
    }
    WantedLink wanted = new WantedLink(end.name(), end.transport(), address, fabric.mtu());
    NetworkSetup setup = NetworkSetup.of(node, end.name());
    Optional<FabricConfig> config = setup.config();
    Optional<Problem> obstacle = obstacle(setup, config, wanted);
    if (obstacle.isPresent()) {
      return new Finding.NeedsOperator(List.of(obstacle.get()));
    }
    FabricConfig chosen = config.orElseThrow();
    return compare(
        setup.live(), chosen, wanted, satisfied.fact(NetworkFacts.MANAGER, chosen.manager()));
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<NetworkSettings> inspection, Removal.Depth depth) {
    Removal nothing = Removal.of(List.of());
    if (depth != Removal.Depth.PURGE) {
      return nothing;
    }
    Ports ports = Ports.of(inspection.node());
    if (ports
        .saved()
        .flatMap(ports::named)
        .filter(port -> port.use() == Port.Use.SSH)
        .isPresent()) {
      return nothing.leaving(
          "The settings of " + ports.saved().get() + ", which carries this SSH login");
    }
    return ports
        .saved()
        .map(name -> NetworkSetup.of(inspection.node(), name).removal())
        .orElse(nothing);
  }

  static Optional<Problem> obstacle(
      NetworkSetup setup, Optional<FabricConfig> config, WantedLink wanted) {
    if (config.isEmpty()) {
      return Optional.of(setup.unmanaged());
    }
    return setup
        .routing()
        .overlap(wanted.address(), wanted.device())
        // The node's own settings may be moving here from another interface.
        .filter(route -> !setup.savedDevice().equals(Optional.of(route.device())))
        .map(
            route ->
                new Problem(
                    "The fabric's subnet "
                        + wanted.address().host(0)
                        + " overlaps a route of this node",
                    route.target().orElseThrow() + " dev " + route.device(),
                    "Set network.subnet to a private range that no node routes elsewhere."))
        .or(() -> config.get().obstacle(wanted));
  }

  private static Finding compare(
      LiveLink live, FabricConfig config, WantedLink wanted, Finding.Satisfied known) {
    List<String> faults = new ArrayList<>(live.faults(wanted));
    faults.addAll(config.faults(wanted));
    if (!config.isSaved(wanted)) {
      faults.add("has no saved settings that bring the fabric back after a reboot");
    }
    if (faults.isEmpty()) {
      Finding.Satisfied satisfied = known.fact(NetworkFacts.MTU, String.valueOf(wanted.mtu()));
      return config.note().map(satisfied::note).orElse(satisfied);
    }
    if (config.isStarting(wanted)) {
      return Finding.waiting(config.manager() + " is bringing " + wanted.device() + " up");
    }
    Problem cause =
        new Problem(
            wanted.device() + " " + String.join("; ", faults),
            "addresses %s, MTU %d, managed by %s"
                .formatted(live.addresses(), live.mtu(), config.manager()),
            "Have %s give it the address %s and MTU %d at every boot."
                    .formatted(config.manager(), wanted.address(), wanted.mtu())
                + " If the card cannot take that MTU, set network.mtu.");
    // A manager may apply saved settings at once, and the link drops while it does.
    return new Finding.Drift(
        config.changes(wanted).stream().map(Change::interrupting).toList(),
        Optional.of(cause),
        known.facts(),
        displaced(live, wanted.address()));
  }

  private static Finding asItIs(
      Inspection<NetworkSettings> inspection, FabricEnd end, Finding.Satisfied satisfied) {
    String mtu = inspection.node().read(Command.of("cat", "/sys/class/net/" + end.name() + "/mtu"));
    Finding.Satisfied found = satisfied.fact(NetworkFacts.MTU, mtu.strip());
    if (inspection.peers().isEmpty()) {
      return found;
    }
    found =
        found.note("The nodes share the link that carries SSH or their LAN; it is used as it is.");
    return inspection.settings().subnet().isEmpty() && inspection.settings().mtu().isEmpty()
        ? found
        : found.warning(
            new Problem(
                "network.subnet and network.mtu are not applied to a link that is in use",
                end.name() + " has MTU " + mtu.strip(),
                "Cable a spare port, or reach the nodes by SSH over another link."));
  }

  private static List<Problem> displaced(LiveLink live, Cidr address) {
    return live.addresses().stream()
        .filter(other -> !other.address().equals(address.address()))
        .map(
            other ->
                new Problem(
                    live.device() + " will lose its address " + other,
                    "",
                    "If that port serves something else, name the fabric's under network.interfaces."))
        .toList();
  }
}
