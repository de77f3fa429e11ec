package dev.strixup.runtime.bench;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Load;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The model that a cluster currently serves, and the benchmark that measures it.
 *
 * @param conditions the conditions that the module reports, plus its applied settings
 */
public record ServedModel(
    String module, Benchmark benchmark, Benchmark.Served served, Map<String, String> conditions) {
  private static final String SETTING = "setting ";
  private static final String SERVER = "server";

  /**
   * Returns a view of the cluster for each server that can be measured, which means that its model
   * generates text.
   */
  public static Stream<ClusterAccess> measurable(LiveState live) {
    return Parallel.map(
            live.access().servers(),
            server -> Optional.of(server).filter(it -> hasBenchmark(live.of(it))))
        .stream()
        .flatMap(Optional::stream);
  }

  private static boolean hasBenchmark(LiveState server) {
    return engines(server.subjects()).entrySet().stream()
        .anyMatch(each -> benchmark(server.access(), each.getKey(), each.getValue()).isPresent());
  }

  /**
   * Chooses the server to measure in a trial, among those that are always loaded. Prefers the first
   * one whose versions the run changes.
   */
  public static Optional<ClusterAccess> forTrial(LiveState live, Versions moving) {
    List<ClusterAccess> servers =
        measurable(live)
            .filter(
                server ->
                    Optional.ofNullable(server.cluster().scope()).filter(Scope::onDemand).isEmpty())
            .toList();
    if (servers.size() < 2) {
      return servers.stream().findFirst();
    }
    return servers.stream()
        .filter(
            server ->
                live.of(server)
                    .versions()
                    .entries()
                    .anyMatch(it -> moving.of(it.node(), it.name()).isPresent()))
        .findFirst()
        .or(() -> Optional.of(servers.get(0)));
  }

  /** The server that a plan measures. */
  public static ClusterAccess of(ClusterAccess whole, BenchPlan plan) {
    return whole.servers().stream()
        .filter(
            server -> label(server.cluster()).equals(plan.conditions().getOrDefault(SERVER, "")))
        .findFirst()
        .orElseThrow();
  }

  /** Whether a result is of the model that has this name in the cluster file. */
  public static boolean isOf(BenchResult result, String model) {
    return result.conditions().getOrDefault(SERVER, "").replaceFirst("\\+\\d+$", "").equals(model);
  }

  private static String label(Cluster view) {
    return Optional.ofNullable(view.scope()).map(Scope::label).orElse("");
  }

  /** Returns the subjects that serve a model of any kind. */
  public static Map<String, Subject<?>> engines(Map<String, Subject<?>> subjects) {
    Map<String, Subject<?>> engines = new LinkedHashMap<>(subjects);
    engines.values().removeIf(subject -> subject.modelServer().isEmpty());
    return engines;
  }

  /** Returns empty while the server does not answer. */
  public static Optional<ServedModel> of(ClusterAccess access, Map<String, Subject<?>> subjects) {
    for (Map.Entry<String, Subject<?>> module : engines(subjects).entrySet()) {
      Optional<Benchmark> found = benchmark(access, module.getKey(), module.getValue());
      if (found.isPresent()) {
        return found
            .get()
            .served()
            .map(now -> of(access.cluster(), module.getKey(), found.get(), now));
      }
    }
    if (!engines(subjects).isEmpty()) {
      throw new StepFailure(
          new Problem(
              "The model of " + access.cluster().name() + " cannot be benchmarked",
              "",
              "strixup measures text generation, by an engine whose module has a benchmark. It cannot measure an embedding or reranking model, or a plain container."));
    }
    throw new StepFailure(
        new Problem(
            "None of the modules of " + access.cluster().name() + " serves a model",
            "Its modules are " + String.join(", ", access.cluster().sections().keySet()),
            "Choose a serving engine in the cluster file, and run strixup apply."));
  }

  private static ServedModel of(
      Cluster cluster, String module, Benchmark benchmark, Benchmark.Served served) {
    Map<String, String> conditions = new TreeMap<>(served.conditions());
    if (cluster.sections().get(module) instanceof Map<?, ?> settings) {
      settings.forEach(
          (key, value) ->
              conditions.put(
                  SETTING + key, value instanceof String text ? text : Json.write(value)));
    }
    if (cluster.scope() != null) {
      conditions.put(SERVER, label(cluster));
    }
    return new ServedModel(module, benchmark, served, conditions);
  }

  private static <S> Optional<Benchmark> benchmark(
      ClusterAccess access, String module, Subject<S> subject) {
    Inspection<S> head =
        new StepContext(access).inspection(module, subject.settings(), 0, List.of());
    return subject.modelServer().flatMap(server -> server.benchmark(head));
  }

  /** Plans a benchmark. {@code settled} says whether the settings are known to be in effect. */
  public BenchPlan plan(Manifest from, boolean settled, List<Load> loads, int runs) {
    Map<String, String> known = new TreeMap<>(conditions);
    known.keySet().removeIf(name -> !settled && name.startsWith(SETTING));
    Manifest bare = Manifest.of(from.cluster().with(List.of()));
    return new BenchPlan(
        Json.write(from.onTrial() ? bare.asTrial() : bare),
        module,
        served.model(),
        served.commit(),
        known,
        loads,
        runs,
        null,
        "");
  }

  public boolean isThatOf(BenchPlan plan) {
    return served.model().equals(plan.model())
        && served.commit().equals(plan.commit())
        && plan.conditions().entrySet().containsAll(served.conditions().entrySet());
  }
}
