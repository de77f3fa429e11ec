package dev.strixup.runtime.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeEngine;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real runs on fake nodes. A check's sleep only moves its clock. */
class CheckTest {
  private static final String SILENT = "The model does not answer a request";

  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  private final FakeMachine worker = engine.machine(1);
  private final AtomicInteger requests = new AtomicInteger();
  private volatile boolean serving = true;
  private volatile boolean saturated;
  private volatile boolean starting;
  private volatile Finding finding = Finding.satisfied();
  private Duration slept = Duration.ZERO;
  private Runnable afterSleep = () -> {};
  private UnaryOperator<Situation> seen = UnaryOperator.identity();

  private final class Server extends FakeEngine {
    @Override
    public boolean serving(Inspection<NoSettings> inspection) {
      return serving;
    }

    @Override
    public boolean working(Inspection<NoSettings> inspection) {
      requests.incrementAndGet();
      return serving || saturated;
    }

    @Override
    public boolean starting(Inspection<NoSettings> inspection) {
      return starting;
    }

    @Override
    public Optional<Benchmark> benchmark(Inspection<NoSettings> inspection) {
      return Optional.empty();
    }
  }

  @BeforeEach
  void bringUp() {
    engine.install(new Server(), FakeStep.of("a.ready", inspection -> finding));
    engine.apply();
  }

  @Test
  void aRunThatLeavesTheModelServingOrIsLoadingItRaisesNothing() {
    startWaitingRun();
    assertThat(check().skipped()).isEqualTo("a run is under way");

    serving = false;
    starting = true;
    assertThat(check().skipped()).isEqualTo("a run is under way");
    assertThat(slept).isZero();
  }

  @Test
  void theGapBetweenAStopAndAStartRaisesNothing() {
    startWaitingRun();
    serving = false;
    afterSleep = () -> starting = slept.toSeconds() >= 60;

    assertThat(check().skipped()).isEqualTo("a run is under way");
  }

  @Test
  void aServerThatStaysGoneDuringARunFailsAndIsNotWaitedForAgain() {
    startWaitingRun();
    serving = false;

    Check.Result result = check();

    assertThat(problems(result)).containsExactly(SILENT);
    assertThat(slept.toSeconds()).isBetween(90L, 100L);
    slept = Duration.ZERO;
    assertThat(problems(check(result.health()))).containsExactly(SILENT);
    assertThat(slept).isZero();
  }

  @Test
  void aNodeThatARunWaitsForFails() {
    worker.unplug();
    engine.start(new Request.Again(RunKind.RESTART));
    engine.awaiting("Cannot reach node2");

    assertThat(problems(check())).singleElement().asString().contains("Cannot reach node2");
    assertThat(slept.toSeconds()).isBetween(30L, 40L);
  }

  @Test
  void aNodeThatTheRunRebootsIsGivenMinutes() {
    Program switchOff =
        command -> {
          engine.machine(0).unplug();
          return Program.prints("");
        };
    engine.machine(0).edit(node -> node.on("reboot.sh", switchOff));
    engine.install(
        new Server(),
        FakeStep.of(
            "a.ready",
            inspection ->
                inspection.node().isHead() ? Finding.needsReboot("wedged") : Finding.satisfied()));
    engine.start();
    engine.awaiting("Cannot reach node1");

    assertThat(check().health().inReach()).isFalse();
    assertThat(slept.toMinutes()).isEqualTo(5);
  }

  @Test
  void anOutageUnderAnotherComputersLeaseFails() {
    worker.leaseToAnotherRun();
    assertThat(check().skipped()).isEqualTo("a run is under way");

    serving = false;
    Check.Result result = check();

    assertThat(problems(result)).containsExactly(SILENT);
    assertThat(result.watched().flatMap(Watched::occupant).orElseThrow())
        .contains("another computer");
  }

  @Test
  void aBenchmarkGetsNoRequestBesideItAndHidesNoOutage() {
    seen = now -> new Situation(now.view(), now.own(), true, now.listed());
    assertThat(check().skipped()).isEqualTo("a benchmark is under way");
    assertThat(requests).hasValue(0);

    serving = false;
    assertThat(problems(check())).containsExactly(SILENT);
  }

  @Test
  void aDownThatWaitsOrWasCancelledSilencesNothing() {
    worker.unplug();
    engine.start(new Request.Down(false, false));
    engine.awaiting("Cannot reach node2");
    assertThat(check().health().inReach()).isFalse();

    engine.cancel();
    engine.ended();
    worker.plugIn();
    serving = false;
    assertThat(problems(check())).containsExactly(SILENT);
  }

  @Test
  void aDownThatFailedHalfwaySilencesNothing() {
    FakeStep stuck =
        FakeStep.satisfied("a.ready")
            .removing((node, depth) -> Removal.of(List.of(Change.of("Stop", Command.of("false")))));
    engine.install(new Server(), stuck);
    worker.edit(node -> node.on("false", command -> Program.fails(1, "no")));
    engine.machine(0).edit(node -> node.on("false", command -> Program.fails(1, "no")));
    engine.perform(new Request.Down(false, false));
    assertThat(engine.latest().succeeded()).isFalse();
    assertThat(engine.states().lastApplied().orElseThrow().removing()).isTrue();
    serving = false;

    assertThat(problems(check())).containsExactly(SILENT);
  }

  @Test
  void aPurgedClusterIsSkipped() {
    assertThat(engine.perform(new Request.Down(true, false)).state()).isEqualTo(Status.State.DONE);

    assertThat(check().skipped()).isEqualTo("it was taken down");
  }

  @Test
  void aSaturatedServerIsWellAndNoRepairMayStopIt() {
    serving = false;
    saturated = true;
    ClusterAccess repair =
        engine.nodes().access().to(Manifest.of(engine.nodes().cluster()).asRepair());

    assertThat(check().health())
        .usingRecursiveComparison()
        .ignoringFields("checked")
        .isEqualTo(Health.WELL);
    assertThatThrownBy(() -> Harmless.requireForChange(repair, engine.bundles()))
        .hasMessageContaining(Harmless.WAITS);
    assertThatThrownBy(() -> Harmless.requireForReboot(repair, engine.bundles()))
        .hasMessageContaining(Harmless.WAITS);
  }

  @Test
  void aRepairWaitsForAHeadThatCannotBeAsked() {
    ClusterAccess repair =
        engine.nodes().access().to(Manifest.of(engine.nodes().cluster()).asRepair());
    engine.machine(0).unplug();

    assertThatThrownBy(() -> Harmless.requireForChange(repair, engine.bundles()))
        .isInstanceOf(ConnectionLost.class);
    assertThatThrownBy(() -> Harmless.requireForReboot(repair, engine.bundles()))
        .isInstanceOf(ConnectionLost.class);
  }

  @Test
  void aCheckRulesOutOnlyWhatItCouldSee() {
    finding = Finding.needsOperator("The disk is full", "", "");
    serving = false;
    List<String> causes = check().health().causes();
    assertThat(causes).hasSize(3);
    finding = Finding.satisfied();
    serving = true;
    assertThat(causes).allMatch(check().health()::rulesOut);

    worker.unplug();
    assertThat(causes)
        .filteredOn(check().health()::rulesOut)
        .containsExactly("node1 a.ready The disk is full", Causes.SILENCE);

    engine.start(new Request.Again(RunKind.RESTART));
    engine.awaiting("Cannot reach node2");
    assertThat(causes).noneMatch(check().health()::rulesOut);
  }

  @Test
  void anExceptionIsAFailureOfItsOwn() {
    seen =
        now -> {
          throw new IllegalStateException("broken");
        };

    Health health = check().health();

    assertThat(health.made()).isFalse();
    assertThat(health.errors().get(0).evidence()).contains("broken");
  }

  private void startWaitingRun() {
    finding = Finding.waiting("downloading");
    engine.start();
    engine.awaiting("downloading");
  }

  private static List<String> problems(Check.Result result) {
    return result.health().errors().stream().map(Diagnosis.Item::problem).toList();
  }

  private Check.Result check() {
    return check(Health.WELL);
  }

  private Check.Result check(Health before) {
    RunStarter.Client client =
        new RunStarter.Client() {
          @Override
          public <T> T ask(Function<Runs, T> question) {
            return question.apply(engine.runs());
          }

          @Override
          public Situation look() {
            return seen.apply(engine.situation());
          }

          @Override
          public void say(String line) {}

          @Override
          public void sleep(Duration time) {
            // Fewer and longer sleeps keep the test quick.
            slept = slept.plus(slept.toSeconds() < 100 ? time : time.multipliedBy(5));
            afterSleep.run();
          }
        };
    return engine
        .bundles()
        .withAll(
            modules ->
                new Check(
                        new RunStarter(
                            engine.nodes().home(), engine.nodes().access(), modules, client),
                        () -> Instant.EPOCH.plus(slept))
                    .make(before));
  }
}
