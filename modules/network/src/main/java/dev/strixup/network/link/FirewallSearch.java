package dev.strixup.network.link;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.network.NetworkFacts;
import dev.strixup.toolkit.firewall.Barrier;
import dev.strixup.toolkit.firewall.Opening;
import dev.strixup.toolkit.firewall.PacketFilter;
import dev.strixup.toolkit.firewall.Traffic;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks on both nodes for the rules that stopped a packet. */
record FirewallSearch(Inspection<?> inspection, Node from, Node to) {
  private record Suspect(Node node, Barrier barrier) {}

  /**
   * Returns the problem with the likeliest rules as its evidence and remedy.
   *
   * @param least how certain the rules must be to stop the packet
   */
  Optional<Problem> explain(Problem problem, Traffic traffic, Barrier.Stops least) {
    return Stream.concat(suspects(to, traffic), suspects(from, traffic.outgoing()))
        .filter(suspect -> suspect.barrier().stops().compareTo(least) <= 0)
        .min(Comparator.comparing(suspect -> suspect.barrier().stops()))
        .map(suspect -> blame(problem, suspect.node(), suspect.barrier()));
  }

  private Problem blame(Problem problem, Node node, Barrier barrier) {
    List<Opening> others =
        inspection.nodes().stream()
            .filter(other -> other.index() != node.index())
            .map(other -> Opening.source(inspection.fact(other, NetworkFacts.ADDRESS)))
            .toList();
    String verb =
        barrier.stops() == Barrier.Stops.ALL ? " stops it" : " has rules that may stop it";
    return new Problem(
        problem.problem() + ": the firewall of " + node.name() + verb,
        problem.evidence() + "\n" + barrier.evidence(),
        "On " + node.name() + ": " + barrier.remedy(others));
  }

  private static Stream<Suspect> suspects(Node node, Traffic traffic) {
    return PacketFilter.of(node).barriers(traffic).stream().map(each -> new Suspect(node, each));
  }
}
