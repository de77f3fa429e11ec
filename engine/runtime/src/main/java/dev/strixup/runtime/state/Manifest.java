package dev.strixup.runtime.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instructions for one bring-up. Their JSON is part of a plan, and so is stored in workflow
 * histories.
 *
 * @param cluster the state to reach. Its steps include the {@link OneOff} entries
 * @param teardowns the states that each teardown removes from the nodes, by teardown id
 * @param onTrial whether the cluster's versions are yet to be proven
 * @param repairing whether a watch requested the bring-up, rather than a user
 * @param intent what the bring-up writes into the record; a run of strixup 0.1.0 has none
 * @param round the search round in which these settings are a candidate, or 0
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Manifest(
    @JsonUnwrapped Cluster cluster,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, List<Cluster>> teardowns,
    boolean onTrial,
    boolean repairing,
    @JsonProperty("chore") @Nullable Arguments arguments,
    @Nullable Intent intent,
    int round) {

  /**
   * What a reboot, a power-off or a prune works on.
   *
   * @param boots the boot id to end, by node. A node with another boot id is left alone, so a
   *     repeated call never reboots it twice
   * @param spared the states whose weights and images must stay
   * @param former earlier states, for the settings of modules that the file has dropped
   * @param agreed everything that may be deleted; a run of strixup 0.1.0 deletes whatever is unused
   */
  public record Arguments(
      Map<String, String> boots,
      List<Cluster> spared,
      @Nullable List<Cluster> former,
      @Nullable List<Deletion> agreed) {
    public static Arguments endingBoots(Map<String, String> boots) {
      return new Arguments(new TreeMap<>(boots), List.of(), List.of(), List.of());
    }

    public boolean ends(String node, String bootId) {
      return bootId.equals(boots.get(node));
    }
  }

  /** One unused thing on one node. */
  public record Deletion(String node, String name, long bytes) {}

  public Manifest {
    teardowns = new TreeMap<>(requireNonNullElse(teardowns, Map.of()));
  }

  public static Manifest of(Cluster cluster) {
    return new Manifest(cluster, Map.of(), false, false, null, null, 0);
  }

  public Manifest with(Cluster other) {
    return new Manifest(other, teardowns, onTrial, repairing, arguments, intent, round);
  }

  public Manifest with(Arguments other) {
    return new Manifest(cluster, teardowns, onTrial, repairing, other, intent, round);
  }

  public Manifest with(Intent other) {
    return new Manifest(cluster, teardowns, onTrial, repairing, arguments, other, round);
  }

  public Manifest asTrial() {
    return new Manifest(cluster, teardowns, true, repairing, arguments, intent, round);
  }

  public Manifest asRepair() {
    return new Manifest(cluster, teardowns, onTrial, true, arguments, intent, round);
  }

  public Manifest inRound(int number) {
    return new Manifest(cluster, teardowns, onTrial, repairing, arguments, intent, number);
  }

  public Manifest pinnedTo(Versions versions) {
    return with(cluster.at(versions));
  }

  /** Adds a teardown of the given states, if there are any. */
  public Manifest tearingDown(String id, List<Cluster> formers, Predicate<String> waits) {
    if (formers.isEmpty()) {
      return this;
    }
    Map<String, List<Cluster>> more = new HashMap<>(teardowns);
    more.put(id, formers);
    return new Manifest(cluster, more, onTrial, repairing, arguments, intent, round)
        .doing(id, List.of(0), waits);
  }

  /** Adds an entry as late as possible, but before the steps that must wait for it. */
  public Manifest doing(OneOff kind, List<Integer> nodes, Predicate<String> waits) {
    return doing(kind.id(), nodes, waits);
  }

  private Manifest doing(String id, List<Integer> nodes, Predicate<String> waits) {
    List<Plan.Entry> steps = new ArrayList<>();
    Map<String, Plan.Entry> later = new LinkedHashMap<>();
    Set<String> before = new LinkedHashSet<>();
    for (Plan.Entry step : cluster.steps()) {
      if (waits.test(step.id())) {
        before.addAll(step.after());
        List<String> after = Stream.concat(step.after().stream(), Stream.of(id)).toList();
        later.put(step.id(), new Plan.Entry(step.id(), step.nodes(), after, step.sources()));
      } else if (step.after().stream().anyMatch(later::containsKey)) {
        later.put(step.id(), step);
      } else {
        steps.add(step);
      }
    }
    List<String> after =
        steps.stream()
            .map(Plan.Entry::id)
            .filter(it -> later.isEmpty() || before.contains(it))
            .toList();
    steps.add(new Plan.Entry(id, nodes, after, List.of()));
    steps.addAll(later.values());
    return with(cluster.with(steps));
  }

  public boolean takesDown() {
    return teardowns.keySet().stream()
        .flatMap(id -> OneOff.of(id).stream())
        .anyMatch(OneOff::takesDown);
  }

  /** Returns the states that the teardowns remove from the nodes. */
  public List<Cluster> formers() {
    return teardowns.values().stream().flatMap(List::stream).toList();
  }

  /** Returns the run's id, which also identifies it as the lease holder. */
  public String run() {
    return intent == null ? "" : intent.line().id();
  }
}
