package dev.strixup.workflows.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a benchmark measures.
 *
 * @param manifest the cluster, which only the worker reads
 * @param module the module that serves the model
 * @param conditions everything else that affects the measurements. If any changes, the benchmark
 *     fails
 * @param workload the chat turns to measure, if any
 * @param seal the signature that proves to the worker that the owner requested this plan
 */
public record BenchPlan(
    String manifest,
    String module,
    String model,
    String commit,
    Map<String, String> conditions,
    List<Load> loads,
    int runs,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Workload workload,
    String seal) {
  public BenchPlan sealed(String with) {
    return new BenchPlan(manifest, module, model, commit, conditions, loads, runs, workload, with);
  }

  /** Adds a workload. The returned plan must be signed again. */
  public BenchPlan with(Workload chat) {
    return new BenchPlan(manifest, module, model, commit, conditions, loads, runs, chat, "");
  }
}
