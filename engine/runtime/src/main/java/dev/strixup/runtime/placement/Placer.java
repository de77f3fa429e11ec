package dev.strixup.runtime.placement;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.api.Sizes;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.States;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Assigns a cluster file's models to nodes. A server stays on its nodes whenever possible. */
public final class Placer {
  /** The rest of a node's memory is left for the operating system. */
  private static final double SHARE_FOR_MODELS = 0.9;

  private final ClusterAccess access;
  private final Map<String, ModuleContents> installed;
  private final Cluster file;
  private final Models models;
  private final States states;
  private final EarlierPlacement before;

  /** {@code access} must refer to the cluster as its file describes it. */
  public Placer(ClusterAccess access, Map<String, ModuleContents> installed, States states) {
    this.access = access;
    this.installed = installed;
    file = access.cluster();
    models = Models.of(file);
    this.states = states;
    // The down command records the file of that time, which may have edits that were never placed.
    Optional<Cluster> placed =
        states.lastApplied().filter(last -> !last.removing()).map(Applied::cluster);
    // If an edit was undone, reuse the last good placement: the edit's parked run may not have
    // stopped those servers yet.
    Optional<Cluster> unchanged = states.lastGood().filter(old -> new Difference(old, file).none());
    before = new EarlierPlacement(unchanged.or(() -> placed).or(states::lastGood), file);
  }

  /**
   * Returns the cluster with its applied placement, without contacting any node. A model that has
   * not been placed yet gets only a provisional placement.
   */
  public Cluster asApplied() {
    return keeping(
        new EarlierPlacement(
            states.lastApplied().map(Applied::cluster).or(states::lastGood), file));
  }

  private Cluster keeping(EarlierPlacement earlier) {
    if (file.placement() == null) {
      return file;
    }
    List<Scope> servers = new ArrayList<>();
    Numbering numbers = numbering(earlier);
    for (Scope sketched : file.scopes()) {
      servers.add(
          earlier
              .of(sketched)
              .map(
                  old ->
                      scope(sketched, old.number(), old.nodes(), old.bytesPerNode(), old.share()))
              .orElseGet(() -> scope(sketched, numbers.fresh(), sketched.nodes(), 0, 0)));
    }
    return planned(new Placement(servers, earlier.room()));
  }

  /**
   * Computes a placement without changing anything. Throws {@link CannotContinue} if the models do
   * not fit.
   */
  public Cluster place() {
    if (file.placement() == null
        || before.state().filter(old -> new Difference(old, file).none()).isPresent()) {
      return keeping(before);
    }
    Map<String, ModelSize<?>> sizes = new LinkedHashMap<>();
    for (Scope server : file.scopes()) {
      String from = before.of(server).orElse(server).nodes().get(0);
      sizes.computeIfAbsent(server.model(), model -> ModelSize.of(access, installed, model, from));
    }
    Map<String, Long> room = room(sizes.values().iterator().next());
    List<Packing.Wish> wishes =
        Parallel.map(
            file.scopes(), server -> wish(server, requireNonNull(sizes.get(server.model()))));
    List<Packing.Spot> spots = Packing.of(wishes, room).orElseThrow(() -> refusal(wishes, room));
    List<Scope> servers = new ArrayList<>();
    Numbering numbers = numbering(before);
    for (int at = 0; at < spots.size(); at++) {
      Scope sketched = file.scopes().get(at);
      Packing.Spot spot = spots.get(at);
      Optional<Scope> stays = before.of(sketched).filter(old -> old.nodes().equals(spot.nodes()));
      double share =
          stays
              .filter(old -> old.bytesPerNode() == spot.bytes())
              .map(Scope::share)
              .orElseGet(() -> share(spot, room));
      int number = stays.map(Scope::number).orElseGet(numbers::fresh);
      servers.add(scope(sketched, number, spot.nodes(), spot.bytes(), share));
    }
    Placement next = new Placement(servers, room);
    servers.replaceAll(
        it -> scope(it, numbers.of(it, next), it.nodes(), it.bytesPerNode(), it.share()));
    return planned(new Placement(servers, room));
  }

  private Packing.Wish wish(Scope sketched, ModelSize<?> size) {
    String model = sketched.model();
    List<String> candidates = models.candidates(model);
    Optional<Scope> old = before.of(sketched);
    Optional<Packing.Spot> current =
        old.map(Scope::nodes)
            .or(() -> onlyModelsNodes(sketched, size))
            .filter(
                nodes -> candidates.containsAll(nodes) && size.nodeCounts().contains(nodes.size()))
            .map(
                nodes ->
                    new Packing.Spot(
                        nodes,
                        old.filter(server -> before.hasSameSize(model))
                            .map(Scope::bytesPerNode)
                            .orElseGet(() -> requireNonNull(size.shapes().get(nodes.size())))));
    if (current.isEmpty()) {
      // Fetch the size here, so that the models query their hubs in parallel.
      size.shapes();
    }
    return new Packing.Wish(model, sketched.onDemand(), candidates, current, size::shapes);
  }

  /**
   * A model that the cluster served before it had {@code models} stays on the nodes that hold its
   * files.
   */
  private Optional<List<String>> onlyModelsNodes(Scope sketched, ModelSize<?> size) {
    return before
        .state()
        .filter(old -> old.placement() == null && sketched.replica() == 1)
        .filter(old -> modelOf(old).isPresent() && modelOf(old).equals(modelOf(file.in(sketched))))
        .flatMap(old -> size.nodeCounts().stream().findFirst())
        .map(count -> file.nodeNames().subList(0, count));
  }

  private Optional<String> modelOf(Cluster state) {
    return Optional.ofNullable(new StoredCluster(state).checked(installed).fields().get("model"));
  }

  private Numbering numbering(EarlierPlacement earlier) {
    Stream<Scope> others =
        Stream.concat(
                states.lastApplied().stream().flatMap(last -> last.standing().stream()),
                states.lastGood().stream())
            .flatMap(state -> new EarlierPlacement(Optional.of(state), file).servers());
    return new Numbering(Stream.concat(earlier.servers(), others).toList());
  }

  private Map<String, Long> room(ModelSize<?> any) {
    Map<String, Long> room = new ConcurrentHashMap<>();
    Parallel.each(
        new StepContext(access).nodes(),
        node -> room.put(node.name(), (long) (SHARE_FOR_MODELS * any.memory(node))));
    return room;
  }

  private static double share(Packing.Spot spot, Map<String, Long> room) {
    long least =
        spot.nodes().stream().mapToLong(node -> room.getOrDefault(node, 1L)).min().orElseThrow();
    return Math.ceil(1000 * SHARE_FOR_MODELS * spot.bytes() / least) / 1000;
  }

  private Scope scope(Scope sketched, int number, List<String> nodes, long bytes, double share) {
    return models
        .settings(sketched.model())
        .server(sketched.model(), sketched.replica(), number, nodes, bytes, share);
  }

  private Cluster planned(Placement placement) {
    Cluster placed = file.placed(placement);
    return new Difference(placed, file).replanned(installed).orElseThrow();
  }

  private CannotContinue refusal(List<Packing.Wish> wishes, Map<String, Long> room) {
    List<String> lines = new ArrayList<>();
    for (int at = 0; at < wishes.size(); at++) {
      Packing.Wish wish = wishes.get(at);
      lines.add(
          "%s needs %s%s%s"
              .formatted(
                  file.scopes().get(at).label(),
                  Sizes.inWords(wish.size()),
                  wish.onDemand() ? " while it is loaded" : "",
                  wish.candidates().size() < room.size()
                      ? ", on " + String.join(", ", wish.candidates())
                      : ""));
    }
    file.nodeNames()
        .forEach(
            node ->
                lines.add(
                    node + " has " + Sizes.inWords(room.getOrDefault(node, 0L)) + " for models"));
    return new CannotContinue(
        "The models do not fit in the nodes' memory, so nothing was changed",
        String.join("\n", lines),
        "Set load: on-demand for some models, so that they take turns. Or use fewer replicas, a smaller"
            + " context or quantisation, or more nodes. If an estimate is wrong, set memory-gib.");
  }
}
