package dev.strixup.cli.workspace;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.cli.log.LineSink;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepErrors;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Streams the output of a log command. Each public method returns whether the command succeeded on
 * every node.
 */
public record NodeLogs(
    ClusterAccess access,
    Terminal terminal,
    IntFunction<Command> command,
    Consumer<String> reader) {
  /** Older journals write the zone without a colon. */
  private static final Pattern STAMP =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}[-+]\\d\\d):?(\\d\\d) ");

  public boolean ofOne(int node) {
    new InteractiveLogin(access, terminal).require(node);
    return stream(node, reader);
  }

  /**
   * Warns about an unreachable node, and still shows the other nodes' logs, which may explain the
   * problem.
   */
  public boolean ofAll(List<Integer> nodes, boolean follow) {
    SortedMap<Integer, RuntimeException> away = new InteractiveLogin(access, terminal).attempt();
    Map<String, List<String>> kept = new LinkedHashMap<>();
    nodes.forEach(node -> kept.put(label(node), new ArrayList<>()));
    List<Boolean> ended =
        Parallel.map(
            nodes,
            node -> {
              if (away.containsKey(node)) {
                return lost(node, away.get(node));
              }
              try {
                return stream(
                    node,
                    follow
                        ? line -> reader.accept(label(node) + line)
                        : requireNonNull(kept.get(label(node)))::add);
              } catch (ConnectionLost failure) {
                return lost(node, failure);
              }
            });
    merge(kept).forEach(reader);
    return !ended.contains(false);
  }

  /** Merges the logs in time order. A line without a timestamp stays with the line before it. */
  static List<String> merge(Map<String, List<String>> byLabel) {
    SortedMap<Instant, List<String>> merged = new TreeMap<>();
    byLabel.forEach(
        (label, lines) -> {
          Instant at = Instant.MIN;
          for (String line : lines) {
            Matcher stamp = STAMP.matcher(line);
            if (stamp.lookingAt()) {
              at = OffsetDateTime.parse(stamp.group(1) + ":" + stamp.group(2)).toInstant();
            }
            merged.computeIfAbsent(at, second -> new ArrayList<>()).add(label + line);
          }
        });
    return merged.values().stream().flatMap(List::stream).toList();
  }

  private boolean stream(int node, Consumer<String> lines) {
    try (LineSink sink = new LineSink(lines)) {
      return access.connect(node).stream(command.apply(node), sink) == 0;
    }
  }

  private boolean lost(int node, RuntimeException failure) {
    String name = access.cluster().nodeNames().get(node);
    terminal.note("warning: " + name + ": " + StepErrors.explain(failure, "").problem());
    return false;
  }

  private String label(int node) {
    List<String> names = access.cluster().nodeNames();
    int width = names.stream().mapToInt(String::length).reduce(1, Math::max);
    return ("%-" + width + "s | ").formatted(names.get(node));
  }
}
