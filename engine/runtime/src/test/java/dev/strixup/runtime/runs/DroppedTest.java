package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.api.Finding;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.state.Applied;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the cluster file no longer names is stopped by the next apply. */
class DroppedTest {
  private static final FakeStep BASE = FakeStep.writing("base.files", "base");
  private static final FakeStep OLD =
      FakeStep.writing("old.service", "old").with(spec -> spec.after("base"));

  @RegisterExtension final FakeDaemon engine = new FakeDaemon(3);

  @BeforeEach
  void bringUp() {
    assertThat(engine.install(BASE, OLD).apply().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void planShowsTheStopOfAModuleAndApplyMakesItOnce() {
    engine.nodes().plan(BASE);

    assertThat(planned())
        .containsExactly("node1: Remove old", "node2: Remove old", "node3: Remove old");
    Status status = engine.apply();
    assertThat(status.changes()).isEqualTo(3);
    assertThat(status.journal())
        .extracting(Status.Event::node, Status.Event::step)
        .contains(tuple("node3", "old.service"));
    assertThat(machines()).allMatch(it -> it.has("base") && !it.has("old"));

    engine.machine(0).edit(node -> node.file("old", "the user's own now"));
    assertThat(engine.apply().changes()).isZero();
  }

  @Test
  void aDroppedNodeIsStoppedAndTheOthersAreNot() {
    engine.nodes().list(0, 2);

    assertThat(planned()).containsExactly("node2: Remove old", "node2: Remove base");
    assertThat(engine.apply().changes()).isEqualTo(2);
    assertThat(machines()).extracting(it -> it.has("old")).containsExactly(true, false, true);
  }

  @Test
  void aDroppedNodeThatIsAwayIsOneWarning() {
    engine.nodes().list(0, 1);
    engine.machine(2).unplug();

    Status status = engine.apply();

    assertThat(status.state()).isEqualTo(Status.State.DONE);
    assertThat(status.warnings()).singleElement().returns("node3", StoredProblem::node);
    assertThat(engine.apply().warnings()).isEmpty();
  }

  @Test
  void aNodeUnderANewAddressIsNotTakenForDropped() {
    Applied before = Applied.read(engine.nodes().home(), FakeCluster.NAME).orElseThrow();
    Cluster then =
        Json.read(
            Json.write(before.cluster()).replace("node2.invalid", "elsewhere.invalid"),
            Cluster.class);
    new Applied(then, List.of(then), 0, true).save(engine.nodes().home());

    assertThat(engine.apply().changes()).isZero();
  }

  @Test
  void aNodeThatAnotherClusterHasSinceIsLeftAlone() {
    Cluster lone = engine.nodes().list(2).cluster();
    Cluster other =
        new Cluster("cellar", "/", lone.nodes(), lone.sections(), List.of(), lone.steps());
    new Applied(other, List.of(other), Long.MAX_VALUE, true).save(engine.nodes().home());
    engine.nodes().list(0, 1);

    assertThat(engine.apply().changes()).isZero();
  }

  @Test
  void aNewHeadStopsNothing() {
    engine.install(BASE, OLD.with(spec -> spec.on(Targets.HEAD))).apply();
    engine.nodes().list(1, 0, 2);

    assertThat(engine.apply().changes()).isZero();
  }

  @Test
  void aFileOfTheSameNameWithOtherNodesTouchesNoneOfThese() {
    engine.nodes().list(0, 1);
    engine.apply();
    engine.nodes().list(2);

    engine.start(engine.nodes().next().down(TeardownKind.PURGE));
    engine.settled();

    assertThat(machines()).extracting(it -> it.has("old")).containsExactly(true, true, false);
  }

  @Test
  void aModuleRunsOnUntilTheOneThatDisplacesItIsReady() {
    FakeStep weights =
        FakeStep.of(
            "new.weights",
            it ->
                FakeStep.has(it.node(), "weights")
                    ? Finding.satisfied()
                    : Finding.needsOperator("No weights", "", ""));
    FakeStep service =
        FakeStep.of(
                "new.service",
                it ->
                    FakeStep.has(it.node(), "old")
                        ? Finding.needsOperator("No room", "", "")
                        : FakeStep.lacking(it.node(), "new"))
            .with(spec -> spec.after("new.weights").displaces());

    assertThat(engine.install(BASE, weights, service).apply().state())
        .isEqualTo(Status.State.PARKED);
    assertThat(machines()).allMatch(it -> it.has("old"));

    machines().forEach(machine -> machine.edit(node -> node.file("weights", "")));
    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
    assertThat(machines()).allMatch(it -> it.has("new") && !it.has("old"));
  }

  @Test
  void aStopThatACancelledRunNeverMadeIsMadeByTheNext() {
    FakeStep refusing =
        FakeStep.of("check.first", it -> Finding.needsOperator("No", "", ""))
            .with(StepSpec.Builder::preflight);
    engine.install(BASE, refusing).apply();
    engine.runs().cancel(FakeCluster.NAME);
    engine.until(run -> !run.open());
    assertThat(machines()).allMatch(it -> it.has("old"));

    engine.nodes().plan(BASE);
    assertThat(engine.apply().changes()).isEqualTo(3);
  }

  @Test
  void downStopsWhatWasDroppedAndNeverApplied() {
    engine.nodes().plan(BASE).list(0);

    engine.start(engine.nodes().next().down(TeardownKind.DOWN));

    assertThat(engine.settled().changes()).isEqualTo(6);
    assertThat(machines()).noneMatch(it -> it.has("base") || it.has("old"));
  }

  @Test
  void aPurgeStillKnowsAModuleThatWasStoppedLongAgo() {
    engine.nodes().plan(BASE);
    engine.apply();
    engine.apply();
    engine.machine(1).edit(node -> node.file("old", ""));

    engine.start(engine.nodes().next().down(TeardownKind.PURGE));
    engine.settled();

    assertThat(engine.machine(1).has("old")).isFalse();
  }

  @Test
  void withoutARecordTheLastRunTellsWhatWasApplied() {
    Cluster applied = engine.nodes().cluster();
    PrivateFiles.delete(engine.nodes().home().clusters());

    assertThat(engine.runs().applied(engine.latest()).orElseThrow().cluster().digest())
        .isEqualTo(applied.digest());
  }

  private List<FakeMachine> machines() {
    return IntStream.range(0, 3).mapToObj(engine::machine).toList();
  }

  private List<String> planned() {
    FakeCluster nodes = engine.nodes();
    ClusterAccess access = nodes.access().to(nodes.next().apply(nodes.modules()).manifest());
    Map<String, ModuleContents> installed =
        Map.of(
            "base", new ModuleContents(List.of(BASE), Optional.empty(), false, List.of(), Map.of()),
            "old", new ModuleContents(List.of(OLD), Optional.empty(), false, List.of(), Map.of()));
    List<String> lines = new ArrayList<>();
    for (DryRun.Inspected seen : DryRun.of(access, installed, DryRun.Reach.AS_A_RUN, Set.of())) {
      if (seen.finding().orElseThrow() instanceof Finding.Drift drift) {
        drift.changes().forEach(change -> lines.add(seen.node() + ": " + change.summary()));
      }
    }
    return lines;
  }
}
