package dev.strixup.api;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where the models of a cluster run. To receive it, a settings record declares a component of type
 * {@code Optional<Placement>}, which is empty unless the cluster file has {@code models}.
 *
 * @param room the memory that models may use on each node, by node name
 */
public record Placement(List<Scope> servers, Map<String, Long> room) {
  public Placement {
    servers = List.copyOf(servers);
    room = Collections.unmodifiableMap(new TreeMap<>(room));
  }

  /** The models' names, in the order of the cluster file. */
  public List<String> models() {
    return servers.stream().map(Scope::model).distinct().toList();
  }

  /** The bytes of memory that remain on a node after the always-loaded models. */
  public long left(String node) {
    return room.getOrDefault(node, 0L)
        - servers.stream()
            .filter(server -> !server.onDemand() && server.nodes().contains(node))
            .mapToLong(Scope::bytesPerNode)
            .sum();
  }
}
