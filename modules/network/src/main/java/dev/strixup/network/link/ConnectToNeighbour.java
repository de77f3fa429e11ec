package dev.strixup.network.link;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.toolkit.firewall.Barrier;
import dev.strixup.toolkit.firewall.Traffic;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the next node accepts a TCP connection. Most firewalls allow ping and SSH, but block
 * the rest.
 */
@Component(service = Step.class)
public final class ConnectToNeighbour implements Step<NetworkSettings> {
  private static final int TIMED_OUT = 124;

  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.tcp", NetworkSettings.class)
        .needs(NetworkFacts.ADDRESS, NetworkFacts.LINK_STATE, NetworkFacts.ADMITTED)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      return Finding.satisfied();
    }
    Node node = inspection.node();
    Node next = inspection.nodes().get((node.index() + 1) % inspection.nodes().size());
    String address = inspection.fact(next, NetworkFacts.ADDRESS);
    String port =
        next.read(Command.script(ConnectToNeighbour.class, "await-connection.sh", address)).strip();
    Output tried =
        node.probe(Command.script(ConnectToNeighbour.class, "connect.sh", address, port));
    if (tried.ok()) {
      return Finding.satisfied();
    }
    String outcome =
        tried.exitCode() == TIMED_OUT
            ? "no answer"
            : tried.stderr().strip().replaceAll("(?s).*: ", "");
    Problem problem =
        new Problem(
            "Ping passes from " + node.name() + " to " + next.name() + ", but TCP does not",
            "A connection to " + address + ":" + port + ", which was listening: " + outcome,
            "The cause is not known: nft and iptables show no rule on either node that explains it."
                + " Look at firewalld's rich rules and policies, and at any switch between them.");
    Optional<Problem> explained =
        new FirewallSearch(inspection, node, next)
            .explain(problem, Traffic.tcp(Integer.parseInt(port)), Barrier.Stops.SOME);
    return new Finding.NeedsOperator(List.of(explained.orElse(problem)));
  }
}
