package dev.strixup.runtime.nodes;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.StepIds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Lets the servers of several models share the answers to the probes that their steps have in
 * common, such as those about an image. An instance serves one read-only walk through a plan.
 */
public final class SharedProbes {
  private record Probe(int node, List<String> words, boolean root, String input) {}

  /** An inspection that repeats a probe wants a new answer, so each repeat is another question. */
  private record Question(String step, Probe probe, int repeat) {}

  private final Map<Question, CompletableFuture<Output>> answers = new ConcurrentHashMap<>();

  /** Returns the probes for one inspection, or empty for a step that does not run per server. */
  Optional<OfStep> of(String id) {
    return Optional.of(StepIds.plain(id)).filter(step -> !step.equals(id)).map(OfStep::new);
  }

  /** One inspection's access to the shared answers. */
  final class OfStep {
    private final String step;
    private final Map<Probe, Integer> repeats = new ConcurrentHashMap<>();

    private OfStep(String step) {
      this.step = step;
    }

    Output answer(int node, Command command, Supplier<Output> run) {
      Probe probe = new Probe(node, command.executable(), command.root(), command.input());
      Question question = new Question(step, probe, repeats.merge(probe, 1, Integer::sum));
      return Parallel.join(answers.computeIfAbsent(question, any -> Parallel.start(run)));
    }
  }
}
