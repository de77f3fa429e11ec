package dev.strixup.network.fabric;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.Cidr;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.StateFiles;
import dev.strixup.network.Transport;
import dev.strixup.network.config.NetworkSetup;
import dev.strixup.network.config.WantedLink;
import dev.strixup.network.node.NetworkService;
import dev.strixup.network.port.Port;
import dev.strixup.network.port.PortChoice;
import dev.strixup.network.port.PortProblems;
import dev.strixup.network.port.Ports;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that a network manager can save the settings of the port that will be the fabric. If the
 * reboot may reveal a better port, or the link may be shared, later steps decide.
 */
@Component(service = Step.class)
public final class CheckNetworkManager implements Step<NetworkSettings> {
  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.manager", NetworkSettings.class).preflight().build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      return Finding.satisfied();
    }
    Node node = inspection.node();
    BatchRead batch =
        BatchRead.of(
            node, List.of(StateFiles.FABRIC_BEFORE), NetworkService.JOBS, NetworkSetup.PROFILE);
    String jobs = batch.output(NetworkService.JOBS).stdout();
    for (NetworkService service : NetworkService.values()) {
      if (service.hasJob(jobs)) {
        return Finding.waiting(service.word() + " is starting");
      }
    }
    List<Problem> problems =
        NetworkSetup.savedDevice(batch).isPresent()
            ? List.of()
            : foreseen(inspection, Ports.of(node)).stream().toList();
    return problems.isEmpty() ? Finding.satisfied() : new Finding.NeedsOperator(problems);
  }

  private static Optional<Problem> foreseen(Inspection<NetworkSettings> inspection, Ports ports) {
    Node node = inspection.node();
    NetworkSettings settings = inspection.settings();
    List<Port> best = PortChoice.best(ports, settings, node.name());
    Optional<Port> spare = best.stream().findFirst().filter(port -> !port.inUse());
    if (spare.isEmpty()) {
      boolean needsSpare =
          best.isEmpty()
              && !List.of(Transport.AUTO, Transport.ETHERNET).contains(settings.transport());
      return needsSpare ? noManager(NetworkSetup.of(node, "lo")) : Optional.empty();
    }
    Port port = spare.get();
    NetworkSetup setup = NetworkSetup.of(node, port.name());
    boolean certain =
        port.kind().isRdma()
            || settings.transport() != Transport.AUTO
            || settings.interfaces().containsKey(node.name());
    if (!certain || best.size() > 1) {
      return certain && port.cable() == Port.Cable.IN
          ? Optional.of(PortProblems.ambiguous(node, ports, best))
          : noManager(setup);
    }
    if (port.address().isPresent() && settings.subnet().isEmpty()) {
      // Whether that address stays depends on the other nodes.
      return setup.config().isEmpty() ? Optional.of(setup.unmanaged()) : Optional.empty();
    }
    Cidr address = FabricPlan.subnet(settings, inspection.nodes().size()).host(node.index() + 1);
    WantedLink wanted =
        new WantedLink(port.name(), port.kind(), address, FabricPlan.mtu(settings, port.kind()));
    return ConfigureFabric.obstacle(setup, setup.config(), wanted);
  }

  private static Optional<Problem> noManager(NetworkSetup setup) {
    return setup.hasManager() ? Optional.empty() : Optional.of(setup.unmanaged());
  }
}
