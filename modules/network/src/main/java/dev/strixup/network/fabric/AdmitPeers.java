package dev.strixup.network.fabric;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.StateFiles;
import dev.strixup.network.config.NetworkManagerConfig;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.firewall.HostFirewall;
import dev.strixup.toolkit.firewall.Opening;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Opens the firewall to the other nodes' addresses, unless it already trusts the whole fabric. */
@Component(service = Step.class)
public final class AdmitPeers implements Step<NetworkSettings> {
  private static final HostFirewall.Owner OWNER =
      new HostFirewall.Owner("strixup node", NodeFiles.ROOT, StateFiles.TRUSTED_PEERS);

  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.peers", NetworkSettings.class)
        .needs(NetworkFacts.ADDRESS, NetworkFacts.SHARED, NetworkFacts.MANAGER)
        .gives(NetworkFacts.ADMITTED)
        .may("Let the other nodes through the firewall")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    List<Opening> peers =
        inspection.peers().stream()
            .map(peer -> Opening.source(inspection.fact(peer, NetworkFacts.ADDRESS)))
            .toList();
    boolean inTrustedZone =
        !Boolean.parseBoolean(inspection.fact(NetworkFacts.SHARED))
            && inspection
                .findFact(inspection.node(), NetworkFacts.MANAGER)
                .map(NetworkManagerConfig.NAME::equals)
                .orElse(true);
    List<Change> changes =
        HostFirewall.on(inspection.node(), OWNER).stream()
            .flatMap(
                each -> each.changes(inTrustedZone && each.hasZones() ? List.of() : peers).stream())
            .toList();
    return changes.isEmpty()
        ? Finding.satisfied().fact(NetworkFacts.ADMITTED, "true")
        : Finding.drift(changes)
            .because(
                new Problem(
                    "The addresses that the firewall lets in are not those of the other nodes, so TCP between them may not pass",
                    "Needed: " + String.join("; ", changes.stream().map(Change::summary).toList()),
                    "Run `strixup apply`."));
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<NetworkSettings> inspection, Removal.Depth depth) {
    return Removal.of(
        depth == Removal.Depth.PURGE
            ? HostFirewall.on(inspection.node(), OWNER).stream()
                .flatMap(firewall -> firewall.changes(List.of()).stream())
                .toList()
            : List.of());
  }
}
