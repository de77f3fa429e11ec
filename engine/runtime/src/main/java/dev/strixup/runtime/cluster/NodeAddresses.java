package dev.strixup.runtime.cluster;

import dev.strixup.api.Problem;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.ssh.Destination;
import dev.strixup.ssh.Endpoint;
import dev.strixup.ssh.Refusal;
import dev.strixup.ssh.SshConfig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Names the nodes of a file and resolves their addresses. */
final class NodeAddresses {
  private NodeAddresses() {}

  /**
   * By default, a node is named after its host. If hosts repeat, the port or the node's position in
   * the list is appended.
   */
  static List<String> names(List<ClusterSettings.Machine> machines) {
    List<String> hosts = machines.stream().map(machine -> machine.destination().host()).toList();
    List<String> names = new ArrayList<>();
    for (ClusterSettings.Machine machine : machines) {
      Destination destination = machine.destination();
      String suffix =
          Collections.frequency(hosts, destination.host()) == 1
              ? ""
              : "-" + (destination.port() == 0 ? names.size() + 1 : destination.port());
      names.add(machine.name().orElse(ClusterSettings.nameFor(destination.host()) + suffix));
    }
    return names;
  }

  static List<Cluster.Member> resolve(
      List<ClusterSettings.Machine> machines, List<Integer> lines, SshConfig config) {
    List<String> names = names(machines);
    List<Integer> indexes = IntStream.range(0, machines.size()).boxed().toList();
    List<Cluster.Member> members =
        Parallel.map(
            indexes,
            index -> {
              try {
                return new Cluster.Member(
                    names.get(index), config.resolve(machines.get(index).destination()));
              } catch (Refusal refusal) {
                Problem problem = refusal.problem();
                throw new Mistake(lines.get(index), problem.problem(), problem.remedy());
              }
            });
    Map<Object, Integer> seen = new HashMap<>();
    for (int index : indexes) {
      Endpoint endpoint = members.get(index).endpoint();
      String host = endpoint.host().toLowerCase(Locale.ROOT);
      Integer same = seen.put(List.of(host, endpoint.port(), endpoint.proxyCommand()), index);
      if (same != null) {
        throw new Mistake(
            lines.get(index),
            "duplicate node: %s port %d is also on line %d"
                .formatted(endpoint.host(), endpoint.port(), lines.get(same)),
            "List each machine once.");
      }
      Integer namesake = seen.put(names.get(index), index);
      if (namesake != null) {
        throw new Mistake(
            lines.get(index),
            "duplicate node name %s, also on line %d"
                .formatted(Mistake.quote(names.get(index)), lines.get(namesake)),
            "Give each node a name of its own.");
      }
    }
    return members;
  }
}
