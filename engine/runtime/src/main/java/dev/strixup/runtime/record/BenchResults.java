package dev.strixup.runtime.record;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.StoredAnswers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A cluster's benchmark results, stored beside its record and in the state folder. */
public record BenchResults(Home home, ClusterAccess access) {
  /** Limited because the results must fit in the output of one command. */
  private static final int MOST_ON_NODES = 300;

  /** Stores the result, and returns all results including this one. */
  public List<BenchResult> keep(BenchResult result) {
    cache(result);
    return share(look());
  }

  /** Returns all results, oldest first. */
  public List<BenchResult> all() {
    return all(look());
  }

  /**
   * Returns the last correct answers from this model at this commit. Each ability has the result of
   * the last such benchmark that tested it.
   */
  public StoredAnswers lastRightAnswers(String model, String commit) {
    Map<String, String> texts = Map.of();
    Map<String, StoredAnswers.Success> abilities = new TreeMap<>();
    for (BenchResult result : all()) {
      if (result.correct() && result.model().equals(model) && result.commit().equals(commit)) {
        texts = result.answers().texts();
        abilities.putAll(result.answers().abilities());
      }
    }
    return new StoredAnswers(texts, List.of(), abilities);
  }

  /**
   * Copies missing results to the state folder and to each node. A node that fails receives them
   * the next time.
   */
  List<BenchResult> share(Copies copies) {
    List<BenchResult> all = all(copies);
    all.forEach(this::cache);
    String text =
        all.stream()
            .skip(Math.max(0, all.size() - MOST_ON_NODES))
            .map(result -> Json.write(result) + "\n")
            .collect(joining());
    for (NodeRecord.Look look : copies.looks()) {
      if (!all.isEmpty() && !look.results().equals(Checksum.of(text))) {
        unlessAway(
            () -> {
              look.node().writeResults(text);
              return "";
            });
      }
    }
    return all;
  }

  /** Stores the result in the state folder only. */
  public void cache(BenchResult result) {
    Path file = folder().resolve(result.at() + ".json");
    if (Files.notExists(file)) {
      PrivateFiles.write(file, Json.pretty(result) + "\n");
    }
  }

  private List<BenchResult> all(Copies copies) {
    Set<String> seen = new HashSet<>(Set.of(NodeRecord.NONE));
    Stream<String> onNodes =
        copies.looks().stream()
            .filter(look -> seen.add(look.results()))
            .flatMap(look -> unlessAway(() -> look.node().read(NodeRecord.RESULTS)).lines());
    Stream<String> cached =
        PrivateFiles.list(folder()).stream()
            .filter(file -> file.toString().endsWith(".json"))
            .flatMap(file -> PrivateFiles.read(file).stream());
    SortedMap<Long, BenchResult> results = new TreeMap<>();
    Stream.concat(onNodes, cached)
        .flatMap(text -> Json.parse(text, BenchResult.class).stream())
        .filter(result -> result.points() != null)
        .forEachOrdered(result -> results.putIfAbsent(result.at(), result));
    return List.copyOf(results.values());
  }

  private static String unlessAway(Supplier<String> work) {
    try {
      return work.get();
    } catch (ConnectionLost | Refusal | StepFailure failure) {
      LoggerFactory.getLogger(BenchResults.class).warn("A node's results are left out", failure);
      return "";
    }
  }

  private Copies look() {
    return Copies.of(access, access.cluster().nodes(), Copies.BRIEFLY);
  }

  private Path folder() {
    return new ClusterFolder(home, access.cluster().name()).file("bench");
  }
}
