package dev.strixup.cli.view;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.workflows.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.text.WordUtils;

/** A cluster's steps in order. This is also the JSON of {@code steps}. */
public record StepsView(List<Row> steps) {
  private static final int WIDTH = 80;

  /**
   * One step.
   *
   * @param waitsFor its direct predecessors, without those that another predecessor already waits
   *     for
   */
  public record Row(String id, List<String> nodes, List<String> waitsFor) {}

  public static StepsView of(Cluster cluster) {
    Map<String, Set<String>> ancestors = new HashMap<>();
    List<Row> rows = new ArrayList<>();
    for (Plan.Entry step : cluster.steps()) {
      Set<String> earlier = new HashSet<>();
      step.after().forEach(before -> earlier.addAll(ancestors.getOrDefault(before, Set.of())));
      List<String> direct =
          step.after().stream().filter(before -> !earlier.contains(before)).toList();
      earlier.addAll(direct);
      ancestors.put(step.id(), earlier);
      rows.add(
          new Row(step.id(), step.nodes().stream().map(cluster.nodeNames()::get).toList(), direct));
    }
    return new StepsView(rows);
  }

  public List<String> text() {
    int longest = steps.stream().mapToInt(step -> step.id().length()).max().orElse(0);
    int room = Math.max(longest + 1, WIDTH - longest - "  ".length() * 3 - "nodes".length());
    List<List<String>> rows = new ArrayList<>(List.of(List.of("step", "nodes", "waits for")));
    for (Row step : steps) {
      String[] lines = WordUtils.wrap(waitsFor(step), room, "\n", false).split("\n");
      rows.add(List.of(step.id(), Integer.toString(step.nodes().size()), lines[0]));
      Arrays.stream(lines).skip(1).forEach(line -> rows.add(List.of("", "", line)));
    }
    return Words.columns(rows);
  }

  /** Lists a step's dependencies. A long list is written out once, and later steps refer to it. */
  private String waitsFor(Row step) {
    Row first =
        steps.stream()
            .filter(other -> other.waitsFor().equals(step.waitsFor()))
            .findFirst()
            .orElseThrow();
    return step.waitsFor().size() > 2 && !first.equals(step)
        ? "the same as " + first.id()
        : String.join(", ", step.waitsFor());
  }
}
