package dev.strixup.gateway;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.firewall.Barrier;
import dev.strixup.toolkit.firewall.HostFirewall;
import dev.strixup.toolkit.firewall.Opening;
import dev.strixup.toolkit.firewall.PacketFilter;
import dev.strixup.toolkit.firewall.Traffic;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Keeps the API's port open in the head's firewall only while the user exposes the API. */
@Component(service = Step.class)
public final class OpenPort extends GatewayStep {
  private static final String CHECK = "firewall";
  private static final HostFirewall.Owner OWNER =
      new HostFirewall.Owner("strixup API", NodeFiles.USER, ".local/state/strixup/opened-port");

  @Override
  public StepSpec<GatewaySettings> spec() {
    return step("port")
        .after("gateway.service")
        .uses(Container.ADDRESS)
        .checks(CHECK)
        .may("Open the API's port in the firewall, if gateway.listen asks for that")
        .build();
  }

  @Override
  Finding examine(Inspection<GatewaySettings> inspection) {
    GatewaySettings settings = inspection.settings();
    List<Opening> wanted =
        settings.isExposed() ? List.of(Opening.port(settings.port())) : List.of();
    List<Change> changes = changes(inspection.node(), wanted);
    if (!changes.isEmpty()) {
      return Finding.drift(changes);
    }
    return settings.isExposed() ? otherRules(inspection, settings.port()) : Finding.satisfied();
  }

  @Override
  public Removal removal(Inspection<GatewaySettings> inspection, Removal.Depth depth) {
    return Removal.of(changes(inspection.node(), List.of()));
  }

  private static List<Change> changes(Node node, List<Opening> wanted) {
    return HostFirewall.on(node, OWNER).stream()
        .flatMap(firewall -> firewall.changes(wanted).stream())
        .toList();
  }

  /**
   * Checks other firewall rules by reading them. A test connection would prove nothing, since no
   * node connects from where the API's clients do.
   */
  private static Finding otherRules(Inspection<?> inspection, int port) {
    List<String> peers =
        inspection.peers().stream()
            .flatMap(node -> inspection.findFact(node, Container.ADDRESS).stream())
            .toList();
    List<Opening> wanted = List.of(Opening.port(port));
    Checklist checklist = new Checklist(inspection);
    for (Barrier barrier :
        PacketFilter.of(inspection.node()).barriers(Traffic.tcp(port).notFrom(peers))) {
      String rules = "Rules made with " + barrier.tool();
      if (barrier.stops() == Barrier.Stops.ALL) {
        String problem = rules + " block all clients from the API's port " + port;
        checklist.fail(CHECK, new Problem(problem, barrier.evidence(), barrier.remedy(wanted)));
      } else if (barrier.stops() == Barrier.Stops.ALL_BUT_SOME) {
        String problem =
            rules + " close the API's port " + port + " to all clients that they do not list";
        checklist.warn(new Problem(problem, barrier.evidence(), barrier.remedy(wanted)));
      }
    }
    return checklist.finding();
  }
}
