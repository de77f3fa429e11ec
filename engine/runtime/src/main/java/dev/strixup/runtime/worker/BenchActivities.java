package dev.strixup.runtime.worker;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.record.BenchResults;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.bench.BenchCalls;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Load;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.StoredAnswers;
import dev.strixup.workflows.bench.Turn;
import dev.strixup.workflows.bench.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** The activities of a benchmark. Each waits for an unreachable node or a restarting server. */
record BenchActivities(Home home, Bundles bundles, Signatures signatures, HeadCalls head)
    implements BenchCalls {

  private static final int MOST_LOSSES = 3;

  private static final int WARM_UP_PROMPT = 512;
  private static final int WARM_UP_OUTPUT = 16;

  /** Returns empty if the server was unavailable. The work is then started again. */
  private interface Work<T> {
    Optional<T> on(Benchmark benchmark, Heartbeat heartbeat);
  }

  @Override
  public StoredAnswers answers(BenchPlan plan) {
    StoredAnswers earlier =
        withResults(plan, results -> results.lastRightAnswers(plan.model(), plan.commit()));
    return perform(
        plan,
        (benchmark, heartbeat) -> {
          heartbeat.progress("Checking the answers", -1);
          return benchmark
              .check(earlier.texts())
              .flatMap(
                  found ->
                      abilities(plan, benchmark)
                          .map(tries -> stored(found, tries).heldTo(earlier.abilities())));
        });
  }

  @Override
  public Conversation conversation(BenchPlan plan) {
    Workload asked = Objects.requireNonNull(plan.workload());
    return perform(
        plan,
        (benchmark, heartbeat) ->
            benchmark
                .chat(
                    asked.promptTokens(),
                    asked.outputTokens(),
                    asked.concurrency(),
                    asked.set(),
                    kind -> {
                      heartbeat.sleep(Duration.ZERO);
                      heartbeat.progress(asked.summary() + ": " + kind, -1);
                    })
                .map(chat -> stored(asked, chat)));
  }

  @Override
  public Point point(BenchPlan plan, int index) {
    return perform(plan, (benchmark, heartbeat) -> measure(plan, index, benchmark, heartbeat));
  }

  @Override
  public void keep(BenchPlan plan, BenchResult result) {
    withResults(plan, results -> results.keep(result));
  }

  private static Optional<Map<String, List<Boolean>>> abilities(
      BenchPlan plan, Benchmark benchmark) {
    if (plan.workload() != null) {
      return benchmark.abilities(plan.workload().promptTokens());
    }
    return HeadCalls.isOfRun()
        ? benchmark.abilities(plan.loads().get(0).promptTokens())
        : Optional.of(Map.of());
  }

  private static StoredAnswers stored(Benchmark.Answers found, Map<String, List<Boolean>> tries) {
    Map<String, StoredAnswers.Success> abilities = new TreeMap<>();
    tries.forEach((name, outcomes) -> abilities.put(name, StoredAnswers.Success.of(outcomes)));
    return new StoredAnswers(new TreeMap<>(found.texts()), List.copyOf(found.faults()), abilities);
  }

  private static Conversation stored(Workload asked, Benchmark.Chat chat) {
    List<Turn> turns =
        chat.turns().stream()
            .map(
                turn ->
                    new Turn(
                        turn.kind(),
                        asked.seconds(turn.promptTokensPerSecond(), turn.tokensPerSecond()),
                        turn.promptTokensPerSecond(),
                        turn.tokensPerSecond(),
                        turn.drafted(),
                        turn.accepted()))
            .toList();
    return new Conversation(asked.withSet(chat.set()), turns, chat.disturbed());
  }

  private static Optional<Point> measure(
      BenchPlan plan, int index, Benchmark benchmark, Heartbeat heartbeat) {
    Load load = plan.loads().get(index);
    List<Benchmark.Sample> samples = new ArrayList<>();
    for (int run = 0; run <= plan.runs(); run++) {
      heartbeat.sleep(Duration.ZERO);
      heartbeat.progress(
          load.summary() + (run == 0 ? ": warming up" : ": run " + run + " of " + plan.runs()),
          (index + run / (plan.runs() + 1.0)) / plan.loads().size());
      Optional<Benchmark.Sample> sample =
          run == 0
              ? benchmark.measure(
                  Math.min(WARM_UP_PROMPT, load.promptTokens()),
                  Math.min(WARM_UP_OUTPUT, load.outputTokens()),
                  load.concurrency())
              : benchmark.measure(
                  load.depth() + load.promptTokens(), load.outputTokens(), load.concurrency());
      if (sample.isEmpty()) {
        return Optional.empty();
      }
      samples.add(sample.get());
    }
    List<Benchmark.Sample> warm = samples.subList(1, samples.size());
    return Optional.of(
        new Point(
            load,
            Spread.of(warm.stream().map(Benchmark.Sample::promptTokensPerSecond).toList()),
            Spread.of(warm.stream().map(Benchmark.Sample::tokensPerSecond).toList()),
            Spread.of(warm.stream().map(Benchmark.Sample::firstTokenMillis).toList()),
            warm.stream().anyMatch(Benchmark.Sample::disturbed)));
  }

  private <T> T perform(BenchPlan plan, Work<T> work) {
    AtomicInteger losses = new AtomicInteger();
    return head.patiently(
        verified(plan),
        plan.module(),
        (access, heartbeat) -> {
          try (Revision revision = bundles.lease(plan.module()).orElseThrow()) {
            Map<String, Subject<?>> subject =
                Map.of(plan.module(), revision.contents().subject().orElseThrow());
            ClusterAccess server = ServedModel.of(access, plan);
            Optional<Scope> scope = Optional.ofNullable(server.cluster().scope());
            scope.ifPresent(it -> wake(access, it));
            return ServedModel.of(server, subject)
                .flatMap(
                    found -> {
                      require(found.isThatOf(plan), "The cluster was changed during the benchmark");
                      Supplier<Optional<T>> once = () -> work.on(found.benchmark(), heartbeat);
                      // A run's figures decide whether it rolls back, so clients wait meanwhile.
                      Optional<T> done =
                          HeadCalls.isOfRun()
                              ? new ClientHold(
                                      access,
                                      bundles,
                                      heartbeat,
                                      "bench",
                                      List.of(scope.map(Scope::number).orElse(0)))
                                  .alone(once)
                              : once.get();
                      require(
                          done.isPresent() || losses.incrementAndGet() < MOST_LOSSES,
                          "The server has stopped answering "
                              + MOST_LOSSES
                              + " times at the same point");
                      return done;
                    });
          }
        });
  }

  private void wake(ClusterAccess access, Scope server) {
    bundles.withAll(
        modules -> {
          new LiveState(access, modules).entrances().wake(server);
          return true;
        });
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new StepFailure(new Problem(problem, "", HeadCalls.SEE));
    }
  }

  private <T> T withResults(BenchPlan plan, Function<BenchResults, T> work) {
    return head.once(
        verified(plan), (access, heartbeat) -> work.apply(new BenchResults(home, access)));
  }

  private Manifest verified(BenchPlan plan) {
    CallVerifier.require(
        Signatures.same(signatures.bench(plan), String.valueOf(plan.seal())), "the benchmark");
    return Json.read(plan.manifest(), Manifest.class);
  }
}
