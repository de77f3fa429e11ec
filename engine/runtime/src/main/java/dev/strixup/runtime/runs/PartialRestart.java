package dev.strixup.runtime.runs;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StepIds;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveServer;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Plans a restart while some nodes are unreachable. Steps need every node, so this only restarts
 * the services of the servers that do not use those nodes. Each supervisor proves its own server.
 *
 * @param access access for the last good state
 * @param absent the names of the unreachable nodes
 */
record PartialRestart(
    ClusterAccess access, Map<String, ModuleContents> modules, Set<String> absent) {
  Manifest manifest(Optional<String> model) {
    Cluster good = access.cluster();
    List<Scope> able =
        good.scopes().stream()
            .filter(server -> model.orElse(server.model()).equals(server.model()))
            .filter(server -> Collections.disjoint(server.nodes(), absent))
            .toList();
    if (good.placement() == null ? needsAnAbsentNode() : able.isEmpty()) {
      throw new CannotContinue(
          model.map(name -> "The model " + name).orElse("The server")
              + " needs a node that is out of reach, so nothing was changed",
          "Out of reach: " + String.join(", ", absent),
          "Bring that node back, or drop it from the cluster file and run strixup apply.");
    }
    List<Cluster.Member> present =
        good.nodes().stream().filter(it -> !absent.contains(it.name())).toList();
    String kind = OneOff.RESTART_IN_PLACE.id();
    List<String> ids =
        able.isEmpty()
            ? List.of(kind)
            : able.stream().map(it -> StepIds.ofOneOff(kind, it)).toList();
    List<Plan.Entry> steps = new ArrayList<>();
    ids.forEach(
        id -> steps.add(new Plan.Entry(id, List.of(0), ids.subList(0, steps.size()), List.of())));
    Placement placement = able.isEmpty() ? null : new Placement(able, Map.of());
    return Manifest.of(good.on(present).placed(placement).with(steps));
  }

  private boolean needsAnAbsentNode() {
    List<String> names = access.cluster().nodeNames();
    int used =
        LiveServer.of(new LiveState(access, modules))
            .map(it -> it.condition().nodes())
            .orElse(names.size());
    return !Collections.disjoint(names.subList(0, Math.min(used, names.size())), absent);
  }
}
