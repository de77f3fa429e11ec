package dev.strixup.runtime.runs;

import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.state.RunLine;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The runs that this state folder has started for a cluster, including those that changed nothing.
 * The list is the index to the engine's histories. A run's line is added when it starts, and again
 * with its outcome when the next run starts.
 */
record RunList(Path file) {
  static RunList ofRuns(Home home, String cluster) {
    return new RunList(new ClusterFolder(home, cluster).file("runs.jsonl"));
  }

  static RunList ofBenchmarks(Home home, String cluster) {
    return new RunList(new ClusterFolder(home, cluster).file("benchmarks.jsonl"));
  }

  List<RunLine> all() {
    return RunLine.merged(lines().stream().flatMap(RunList::parse));
  }

  Optional<RunLine> last() {
    List<String> lines = lines();
    return IntStream.range(0, lines.size())
        .mapToObj(back -> lines.get(lines.size() - 1 - back))
        .flatMap(RunList::parse)
        .findFirst();
  }

  /**
   * Each entry begins with a newline, so that an entry truncated by a power cut cannot corrupt the
   * next.
   */
  void add(List<RunLine> lines) {
    PrivateFiles.append(
        file, lines.stream().map(line -> "\n" + Json.write(line)).collect(joining()));
  }

  private List<String> lines() {
    return PrivateFiles.read(file).orElse("").lines().toList();
  }

  private static Stream<RunLine> parse(String line) {
    return Json.parse(line, RunLine.class).stream();
  }
}
