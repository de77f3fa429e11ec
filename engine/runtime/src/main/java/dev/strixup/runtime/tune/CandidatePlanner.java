package dev.strixup.runtime.tune;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.placement.Placer;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.States;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.tune.Candidate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Makes the manifest of one round of a search.
 *
 * @param access access for the manifest that ends the search, which has the cluster file's own
 *     settings
 */
public record CandidatePlanner(
    ClusterAccess access, Map<String, ModuleContents> modules, String model) {
  /**
   * Returns a manifest without the steps of other models and replicas, so those keep serving.
   * During the round, the record says that the last good state is being brought up, which is how
   * the search ends.
   */
  public Manifest manifest(Candidate candidate, int round) {
    Manifest last = access.manifest();
    TunedModel own = TunedModel.of(last.cluster(), model, modules);
    States states = requireNonNull(last.intent()).during();
    Cluster wanted = own.with(candidate.settings()).cluster();
    Cluster placed = inPlace(wanted, states).orElseThrow(CandidatePlanner::doesNotFit);
    Optional<Scope> server = new TunedModel(placed, model, own.engine()).server();
    List<Plan.Entry> steps = new ArrayList<>();
    // A step that depended on an omitted step depends on that step's predecessors instead.
    Map<String, List<String>> leftOut = new HashMap<>();
    for (Plan.Entry step : placed.steps()) {
      List<String> after =
          step.after().stream()
              .flatMap(id -> leftOut.getOrDefault(id, List.of(id)).stream())
              .distinct()
              .toList();
      if (placed
          .scopeOf(step.id())
          .filter(scope -> !server.equals(Optional.of(scope)))
          .isPresent()) {
        leftOut.put(step.id(), after);
      } else {
        List<String> sources =
            step.sources().stream().filter(id -> !leftOut.containsKey(id)).toList();
        steps.add(new Plan.Entry(step.id(), step.nodes(), after, sources));
      }
    }
    return last.with(placed.with(steps)).inRound(round);
  }

  /** Places the state with its new memory needs. Returns empty if any server would have to move. */
  private Optional<Cluster> inPlace(Cluster wanted, States states) {
    try {
      return Optional.of(new Placer(access.to(wanted), modules, states).place())
          .filter(placed -> layout(placed).equals(layout(wanted)));
    } catch (CannotContinue noRoom) {
      return Optional.empty();
    }
  }

  private static StepFailure doesNotFit() {
    return new StepFailure(new Problem("It does not fit in the memory of its nodes", "", ""));
  }

  private static List<String> layout(Cluster state) {
    return state.scopes().stream().map(it -> it.number() + " " + it.nodes()).toList();
  }
}
