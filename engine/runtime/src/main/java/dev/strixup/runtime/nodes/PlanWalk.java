package dev.strixup.runtime.nodes;

import dev.strixup.runtime.Parallel;
import dev.strixup.workflows.Plan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Walks a plan outside the workflow. Steps that do not depend on each other run concurrently. */
public final class PlanWalk {
  private PlanWalk() {}

  /**
   * Calls {@code look} for each step, with its predecessors' results. All results are in the plan's
   * order.
   */
  public static <R> List<CompletableFuture<R>> start(
      List<Plan.Entry> plan, BiFunction<Plan.Entry, Map<String, R>, R> look) {
    Map<String, CompletableFuture<R>> started = new LinkedHashMap<>();
    for (Plan.Entry step : plan) {
      Map<String, CompletableFuture<R>> before = new LinkedHashMap<>(started);
      before.keySet().retainAll(step.after());
      started.put(step.id(), Parallel.start(() -> look.apply(step, joined(before))));
    }
    return List.copyOf(started.values());
  }

  private static <R> Map<String, R> joined(Map<String, CompletableFuture<R>> started) {
    Map<String, R> results = new LinkedHashMap<>();
    started.forEach((step, result) -> results.put(step, Parallel.join(result)));
    return results;
  }
}
