package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.strixup.api.Benchmark;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bench.Comparison;
import dev.strixup.runtime.bench.Delta;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeEngine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.BenchResults;
import dev.strixup.runtime.runs.Benches;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.bench.Bench;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Load;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.Turn;
import dev.strixup.workflows.bench.Workload;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BenchTest {
  private static final List<Load> LOADS =
      List.of(new Load(1000, 20, 0, 1), new Load(1000, 20, 50, 2));

  private static final Workload CHAT = new Workload(1000, 100, 1, 3);

  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);

  private final List<String> rounds = new CopyOnWriteArrayList<>();
  private final List<Map<String, String>> earlier = new CopyOnWriteArrayList<>();
  private volatile String version = "1";
  private volatile boolean callsTools;
  private volatile Runnable afterFifthRound = () -> {};

  /** Its nth round generates n tokens a second. */
  private final class Server extends FakeEngine {
    @Override
    public boolean serving(Inspection<NoSettings> inspection) {
      return true;
    }

    @Override
    public Optional<Benchmark> benchmark(Inspection<NoSettings> inspection) {
      return Optional.of(
          new Benchmark() {
            @Override
            public Optional<Served> served() {
              return Optional.of(
                  new Served("org/model", "abc", 4096, false, Map.of("version", version)));
            }

            @Override
            public Optional<Answers> check(Map<String, String> before) {
              earlier.add(before);
              return Optional.of(new Answers(Map.of("one", "two"), List.of()));
            }

            @Override
            public Optional<Map<String, List<Boolean>>> abilities(int prompt) {
              return Optional.of(Map.of("call a tool", List.of(callsTools)));
            }

            @Override
            public Optional<Chat> chat(
                int prompt, int output, int concurrency, int set, Consumer<String> starting) {
              List<Turn> turns =
                  List.of(
                      new Turn("prose", 1000, 100, 30, 3), new Turn("edit", 500, 100 / 6.0, 10, 7));
              return Optional.of(new Chat(set + 1, turns, false));
            }

            @Override
            public Optional<Sample> measure(int prompt, int output, int concurrency) {
              rounds.add(prompt + "+" + output + "x" + concurrency);
              if (rounds.size() == 5) {
                afterFifthRound.run();
              }
              return Optional.of(new Sample(100, rounds.size(), 10, rounds.size() == 3));
            }
          });
    }
  }

  private final Server server = new Server();

  @BeforeEach
  void install() {
    engine.install(server, FakeStep.satisfied("a.ready"));
  }

  @Test
  void eachPointIsWarmedUpAndThenMeasuredAndTheResultIsKept() {
    BenchResult result = bench(plan()).result().orElseThrow();

    assertThat(rounds)
        .containsExactly(
            "512+16x1", "1000+20x1", "1000+20x1", "512+16x2", "1050+20x2", "1050+20x2");
    assertThat(result.points())
        .extracting(Point::tokensPerSecond, Point::disturbed)
        .containsExactly(
            tuple(new Spread(2.5, Math.sqrt(0.5)), true),
            tuple(new Spread(5.5, Math.sqrt(0.5)), false));
    assertThat(results().all()).containsExactly(result);
  }

  @Test
  void aLaterOneIsHeldToTheEarlierAnswersAndComparedWithTheEarlierFigures() {
    bench(plan());
    version = "2";
    BenchResult second = bench(plan()).result().orElseThrow();

    assertThat(earlier).containsExactly(Map.of(), Map.of("one", "two"));
    Comparison comparison = Comparison.of(results().all()).get(1);
    assertThat(comparison.change(second.points().get(0), Point::tokensPerSecond))
        .hasValue(new Delta(240.0, false));
    assertThat(comparison.differences()).isEqualTo(Map.of("version", List.of("1", "2")));
  }

  @Test
  void aWorkloadGivesTheTypicalTurnAtItsOwnSizeAndTheSetThatWasUsed() {
    BenchResult result = bench(plan().with(CHAT)).result().orElseThrow();

    Conversation chat = Objects.requireNonNull(result.conversation());
    assertThat(chat.workload()).isEqualTo(CHAT.withSet(4));
    assertThat(chat.turns()).extracting(turn -> Math.round(turn.seconds())).containsExactly(2L, 8L);
    assertThat(chat.secondsPerTurn()).isCloseTo(4, within(1e-9));
    assertThat(chat.acceptance()).hasValue(0.25);
    assertThat(results().all()).containsExactly(result);
  }

  @Test
  void anAbilityCountsOnlyOnceTheModelHasShownIt() {
    assertThat(bench(plan().with(CHAT)).result().orElseThrow().correct()).isTrue();
    callsTools = true;
    bench(plan().with(CHAT));
    callsTools = false;

    BenchResult withoutChat = bench(plan()).result().orElseThrow();
    assertThat(withoutChat.correct()).isTrue();
    assertThat(Json.write(withoutChat)).doesNotContain("abilities", "conversation");
    assertThat(bench(plan().with(CHAT)).result().orElseThrow().answers().faults())
        .singleElement()
        .asString()
        .startsWith("The model can no longer call a tool");
  }

  @Test
  void aCutCostsOnlyThePointInHand() {
    afterFifthRound =
        () -> {
          throw new ConnectionLost("Cut");
        };

    assertThat(bench(plan()).result().orElseThrow().points()).hasSize(2);
    assertThat(rounds).filteredOn(round -> round.endsWith("x1")).hasSize(3);
    assertThat(rounds).filteredOn(round -> round.endsWith("x2")).hasSize(5);
  }

  @Test
  void figuresOfAnotherServerAreNotKept() {
    BenchPlan plan = plan();
    version = "2";

    assertThat(bench(plan).failure().orElseThrow().problem())
        .contains("changed during the benchmark");
    assertThat(results().all()).isEmpty();
  }

  @Test
  void aPlanThatTheOwnerDidNotSealReachesNoNode() {
    WorkflowStub forged =
        engine
            .client()
            .newUntypedWorkflowStub(
                Bench.TYPE,
                WorkflowOptions.newBuilder()
                    .setTaskQueue(new Signatures(engine.nodes().home().key()).taskQueue())
                    .build());
    forged.start(plan().sealed("guess"));

    assertThatThrownBy(() -> forged.getResult(BenchResult.class))
        .rootCause()
        .hasMessageContaining("not authenticated");
    assertThat(earlier).isEmpty();
  }

  private BenchPlan plan() {
    ClusterAccess access = engine.nodes().access();
    return ServedModel.of(access, Map.of("a", server))
        .orElseThrow()
        .plan(access.manifest(), true, LOADS, 2);
  }

  private Benches.Look bench(BenchPlan plan) {
    engine.calls().logins().adopt(engine.nodes().access());
    Benches benches = engine.runs().benches(FakeCluster.NAME);
    benches.start(plan);
    while (benches.underWay()) {
      Parallel.sleep(Duration.ofMillis(20));
    }
    return benches.look();
  }

  private BenchResults results() {
    return new BenchResults(engine.nodes().home(), engine.nodes().access());
  }
}
