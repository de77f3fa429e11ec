package dev.strixup.runtime.bench;

import dev.strixup.api.Benchmark;
import dev.strixup.runtime.BadInput;
import dev.strixup.workflows.bench.Load;
import dev.strixup.workflows.bench.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The loads of a benchmark. Values that the user omitted are chosen to fit the context. Values that
 * the user gave must fit.
 */
public record Loads(
    Optional<Integer> prompt,
    Optional<Integer> output,
    List<Integer> depths,
    List<Integer> concurrencies) {
  private static final int USUAL_PROMPT = 2048;
  private static final int USUAL_OUTPUT = 128;
  private static final int USUAL_DEPTH = 8192;
  private static final int USUAL_CONCURRENCY = 4;
  private static final int BRIEF_PROMPT = 512;
  private static final int BRIEF_OUTPUT = 64;
  private static final int SHORTEST_PROMPT = 16;
  private static final int SHORTEST_OUTPUT = 2;
  private static final int CHAT_OUTPUT = 256;
  private static final int SHORTEST_CHAT = 64;

  /** Returns one short load, which takes only seconds, for comparing two states. */
  public static Load brief(Benchmark.Served served) {
    return new Load(
        Math.min(BRIEF_PROMPT, served.context() / 2),
        Math.min(BRIEF_OUTPUT, served.context() / 4),
        0,
        1);
  }

  public List<Load> within(Benchmark.Served served) {
    int generated = output.orElse(Math.min(USUAL_OUTPUT, served.context() / 4));
    List<Load> loads = new ArrayList<>();
    for (int streams : concurrencies.isEmpty() ? List.of(1) : concurrencies) {
      for (int depth : depths.isEmpty() ? List.of(0) : depths) {
        loads.add(fitted(generated, depth, streams, served));
      }
    }
    loads.forEach(load -> require(load, served));
    if (depths.isEmpty() && concurrencies.isEmpty()) {
      // Depth and concurrency are measured separately. Combined, they would take a large model many
      // minutes.
      loads.add(new Load(loads.get(0).promptTokens(), generated, USUAL_DEPTH, 1));
      loads.add(fitted(generated, 0, USUAL_CONCURRENCY, served));
    }
    return loads.stream().filter(load -> fits(load, served)).distinct().toList();
  }

  /** Returns the chat workload, at the first concurrency in the list. */
  public Workload workload(Benchmark.Served served) {
    Load load = turn(served);
    require(load, served);
    return new Workload(load.promptTokens(), load.outputTokens(), load.concurrency(), 0);
  }

  /** Like {@link #workload}, but empty if the prompt is too short to hold a real question. */
  public Optional<Workload> chat(Benchmark.Served served) {
    return turn(served).promptTokens() < SHORTEST_CHAT
        ? Optional.empty()
        : Optional.of(workload(served));
  }

  private Load turn(Benchmark.Served served) {
    int streams = concurrencies.isEmpty() ? 1 : concurrencies.get(0);
    int room = served.sharedContext() ? served.context() / streams : served.context();
    int usual = Math.min(CHAT_OUTPUT, Math.min(room / 4, room - prompt.orElse(0) - 1));
    return fitted(output.orElse(Math.max(SHORTEST_OUTPUT, usual)), 0, streams, served);
  }

  private Load fitted(int generated, int depth, int streams, Benchmark.Served served) {
    Load load = new Load(prompt.orElse(USUAL_PROMPT), generated, depth, streams);
    while (prompt.isEmpty() && load.promptTokens() > SHORTEST_PROMPT && !fits(load, served)) {
      load = new Load(load.promptTokens() / 2, generated, depth, streams);
    }
    return load;
  }

  /** A server stops a request that reaches the very end of its context. */
  private static boolean fits(Load load, Benchmark.Served served) {
    return needed(load, served) < served.context();
  }

  private static long needed(Load load, Benchmark.Served served) {
    long each = (long) load.depth() + load.promptTokens() + load.outputTokens();
    return served.sharedContext() ? each * load.concurrency() : each;
  }

  private static void require(Load load, Benchmark.Served served) {
    if (!fits(load, served)) {
      throw new BadInput(
          "%s needs %d tokens, which must be fewer than the context of %d"
              .formatted(load.summary(), needed(load, served), served.context()),
          (served.sharedContext() ? "All requests share the context. " : "")
              + "Use a smaller load, or raise context in the cluster file.");
    }
  }
}
