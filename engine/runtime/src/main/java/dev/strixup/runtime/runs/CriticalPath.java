package dev.strixup.runtime.runs;

import dev.strixup.workflows.Call;
import dev.strixup.workflows.Plan;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The longest chain of time spent on the nodes during a run. This is how long the run would have
 * taken with an infinitely fast controller.
 */
final class CriticalPath {
  private final Map<String, List<String>> predecessors = new HashMap<>();

  /** The length of the chain that ends with this pass's latest call, by step and node. */
  private final Map<String, Map<String, Long>> chains = new HashMap<>();

  /** The length of the chain that ends with each call to a whole node, by the call's end time. */
  private final SortedMap<Long, Long> afterNodeCalls = new TreeMap<>();

  private long passStart;
  private long steps;
  private long longest;

  void follow(List<Plan.Entry> plan) {
    plan.forEach(step -> predecessors.put(step.id(), step.after()));
  }

  void beginPass() {
    passStart = longest;
    steps = longest;
    chains.clear();
    afterNodeCalls.clear();
  }

  /** Adds a call. Every call that it waited for must have been added already. */
  void add(History.Span span) {
    long length;
    if (span.step().equals(Call.NODE)) {
      // Reboots follow all steps, and each wave follows the last.
      Collection<Long> earlier = afterNodeCalls.headMap(span.startedAt() + 1).values();
      length = earlier.stream().reduce(steps, Math::max) + span.nodeMillis();
      afterNodeCalls.merge(span.startedAt() + span.millis(), length, Math::max);
    } else {
      long start = start(span.step(), new HashSet<>());
      Map<String, Long> byNode = chains.computeIfAbsent(span.step(), step -> new HashMap<>());
      length = byNode.getOrDefault(span.node(), start) + span.nodeMillis();
      byNode.put(span.node(), length);
      steps = Math.max(steps, length);
    }
    longest = Math.max(longest, length);
  }

  long millis() {
    return longest;
  }

  /** Returns when a step can start. A predecessor that ran on no node contributes its own start. */
  private long start(String step, Set<String> seen) {
    long start = passStart;
    for (String before : predecessors.getOrDefault(step, List.of())) {
      if (seen.add(before)) {
        Map<String, Long> ends = chains.get(before);
        start =
            Math.max(start, ends == null ? start(before, seen) : Collections.max(ends.values()));
      }
    }
    return start;
  }
}
