package dev.strixup.bundles;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StepIds;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.workflows.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The plans that the shipped bundles make for several models. */
class ModelsPlanTest {
  /** Temporal refuses a larger payload. */
  private static final int PAYLOAD_LIMIT = 2 << 20;

  private static final List<String> NODES = List.of("a", "b", "c", "d");
  private static final SortedMap<String, ModuleContents> MODULES = new TreeMap<>();
  private static Bundles bundles;
  @TempDir static Path folder;

  @BeforeAll
  static void load() {
    bundles = new Bundles(Home.of(Path.of("target"), Map.of("STRIXUP_HOME", folder.toString())));
    bundles.leaseAll().forEach(revision -> MODULES.put(revision.module(), revision.contents()));
  }

  @AfterAll
  static void unload() {
    bundles.close();
  }

  @Test
  void anyMixOfEnginesReplicasNodesAndNumbersMakesAPlanInWhichNoOrderIsLost() {
    Random random = new Random(1);
    for (int round = 0; round < 30; round++) {
      List<String> models = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        models.add(model("m" + left, random.nextBoolean(), 1 + random.nextInt(3)));
      }
      Cluster cluster = placedAtRandom(check(models), random);
      Map<String, Set<String>> ancestors = ancestors(cluster);
      List<String> preflight =
          ancestors.keySet().stream()
              .filter(ModuleContents.whose(MODULES, step -> step.phase().early()))
              .toList();

      ancestors.forEach(
          (id, before) ->
              assertThat(preflight.contains(id) || before.containsAll(preflight))
                  .as("%s waits for the preflight in %s", id, cluster.scopes())
                  .isTrue());
      for (Scope server : cluster.scopes()) {
        String engine = cluster.in(server).chosen().contains("vllm") ? "vllm" : "llama";
        assertThat(ancestors.get("gateway.ready")).contains(StepIds.of(engine + ".ready", server));
        if (server.replica() > 1) {
          String earlier = server.model() + (server.replica() == 2 ? "" : "+2");
          assertThat(ancestors.get(StepIds.of(engine + ".service", server)))
              .contains(engine + ".ready@" + earlier);
        }
      }
    }
  }

  @Test
  void aStepReadsTheFactsOfItsOwnServerAndOfTheCluster() {
    Cluster cluster = check(List.of(model("one", true, 2), model("two", false, 1)));

    for (Plan.Entry step : cluster.steps()) {
      assertThat(step.sources().stream().flatMap(id -> cluster.scopeOf(id).stream()))
          .as(step.id())
          .allMatch(server -> cluster.scopeOf(step.id()).equals(Optional.of(server)));
    }
    assertThat(cluster.steps())
        .filteredOn(step -> step.id().equals("vllm.service@one+2"))
        .singleElement()
        .satisfies(
            step -> {
              assertThat(step.nodes()).containsExactly(2, 3);
              assertThat(step.sources())
                  .contains("toolbox.pin@one+2")
                  .anyMatch(id -> id.startsWith("network."));
            });
  }

  @Test
  void modelsOnOneNodeTakeTurnsToDownloadAndDoNotWaitForEachOthersProof() {
    Map<String, Set<String>> ancestors =
        ancestors(check(List.of(model("one", false, 1), model("two", false, 1))));

    assertThat(ancestors.get("llama.download@two")).contains("llama.download@one");
    assertThat(ancestors.get("llama.ready@two")).doesNotContain("llama.ready@one");
    assertThat(ancestors.keySet()).noneMatch(id -> id.startsWith("ray."));
  }

  @Test
  void aRunForTheMostServersStaysWellUnderTemporalsLimit() {
    Cluster cluster =
        check(IntStream.range(0, 32).mapToObj(n -> model("model-" + n, true, 1)).toList());
    String manifest = Json.write(Manifest.of(cluster));

    // A run's input holds the manifest of its goal, and that of the last good state.
    assertThat(Json.write(List.of(manifest, manifest)).length()).isLessThan(PAYLOAD_LIMIT / 2);
    assertThat(Json.write(new Plan(NODES, cluster.steps(), manifest, "", "")).length())
        .isLessThan(PAYLOAD_LIMIT / 2);
  }

  private static String model(String name, boolean vllm, int replicas) {
    return "  %s: {%s: {model: org/model}, replicas: %d}\n"
        .formatted(name, vllm ? "vllm" : "llama", replicas);
  }

  private static Cluster check(List<String> models) {
    String text = "nodes: [a.invalid, b.invalid, c.invalid, d.invalid]\nmodels:\n";
    return ClusterFile.parse(folder.resolve("cluster.yaml"), text + String.join("", models))
        .check(MODULES)
        .cluster();
  }

  private static Cluster placedAtRandom(Cluster cluster, Random random) {
    List<Integer> numbers = new ArrayList<>(IntStream.rangeClosed(1, 12).boxed().toList());
    Collections.shuffle(numbers, random);
    List<Scope> servers = new ArrayList<>();
    for (Scope sketched : cluster.scopes()) {
      List<String> nodes = new ArrayList<>(cluster.nodeNames());
      Collections.shuffle(nodes, random);
      servers.add(
          Models.of(cluster)
              .settings(sketched.model())
              .server(
                  sketched.model(),
                  sketched.replica(),
                  numbers.get(servers.size()),
                  nodes.subList(0, 1 + random.nextInt(3)),
                  1,
                  0.1));
    }
    Cluster placed = cluster.placed(new Placement(servers, Map.of()));
    return new Difference(placed, placed).replanned(MODULES).orElseThrow();
  }

  private static Map<String, Set<String>> ancestors(Cluster cluster) {
    Map<String, Set<String>> ancestors = new HashMap<>();
    for (Plan.Entry step : cluster.steps()) {
      Set<String> all = new HashSet<>(step.after());
      step.after().forEach(before -> all.addAll(ancestors.get(before)));
      ancestors.put(step.id(), all);
    }
    return ancestors;
  }
}
