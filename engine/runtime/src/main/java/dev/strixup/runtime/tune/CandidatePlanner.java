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
 * @param access to the manifest that ends the search, with the cluster file's own settings
 */
public record CandidatePlanner(
    ClusterAccess access, Map<String, ModuleContents> modules, String model) {
  /**
   * It has no step of another model or replica, so those serve on. The record says meanwhile that
   * the last good state is being brought up, as it is in the end.
   */
  public Manifest manifest(Candidate candidate, int round) {
    Manifest last = access.manifest();
    TunedModel own = TunedModel.of(last.cluster(), model, modules);
    States states = requireNonNull(last.intent()).during();
    Cluster wanted = own.with(candidate.settings()).cluster();
    Cluster placed = inPlace(wanted, states).orElseThrow(CandidatePlanner::doesNotFit);
    Optional<Scope> server = new TunedModel(placed, model, own.engine()).server();
    List<Plan.Entry> steps = new ArrayList<>();
    // What waited for a step that is left out waits for that step's own predecessors.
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

  /** With the memory that it needs now. Nothing if any server would have to move for that. */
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
