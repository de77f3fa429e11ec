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
import dev.strixup.runtime.state.ClusterRecord;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The next apply stops whatever the cluster file no longer names. */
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
    assertThat(machines())
        .extracting(it -> Files.exists(it.recordFile()))
        .containsExactly(true, false, true);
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
    Cluster moved =
        Json.read(
            Json.write(engine.nodes().cluster()).replace("node2.invalid", "elsewhere.invalid"),
            Cluster.class);
    assertThat(engine.perform(new Request.Apply(moved, true)))
        .returns(Status.State.DONE, Status::state)
        .returns(0, Status::changes);
    assertThat(machines()).allMatch(it -> it.has("old") && Files.exists(it.recordFile()));
  }

  @Test
  void aNodeThatAnotherClusterHasSinceIsLeftAlone() {
    ClusterRecord cellar =
        new ClusterRecord("another id", 1, "cellar", engine.states(), List.of(), null);
    PrivateFiles.write(engine.machine(2).recordFile(), Json.write(cellar));
    engine.nodes().list(0, 1);
    assertThat(engine.apply())
        .returns(Status.State.DONE, Status::state)
        .returns(0, Status::changes);
    assertThat(engine.machine(2).has("old")).isTrue();
    assertThat(engine.machine(2).recordFile()).hasContent(Json.write(cellar));
  }

  @Test
  void aNewHeadStopsNothingOfAModuleThatStillRunsOnTheOldOne() {
    FakeStep everywhere = FakeStep.writing("old.files", "files");
    engine.install(BASE, OLD.with(spec -> spec.on(Targets.HEAD)), everywhere).apply();
    engine.nodes().list(1, 0, 2);

    assertThat(engine.apply().changes()).isZero();
  }

  @Test
  void aModuleOfTheHeadAloneStopsOnAHeadThatBecomesAWorker() {
    engine.install(BASE, OLD.with(spec -> spec.on(Targets.HEAD))).apply();
    engine.nodes().list(1, 0, 2);

    engine.apply();

    assertThat(machines()).extracting(it -> it.has("old")).containsExactly(false, true, false);
  }

  @Test
  void aFileOfTheSameNameWithOtherNodesTouchesNoneOfThese() {
    engine.nodes().list(0, 1);
    engine.apply();
    engine.nodes().list(2);

    engine.start(new Request.Down(true, false));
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
    engine.cancel();
    engine.ended();
    assertThat(machines()).allMatch(it -> it.has("old"));

    engine.nodes().plan(BASE);
    assertThat(engine.apply().changes()).isEqualTo(3);
  }

  @Test
  void downStopsWhatWasDroppedAndNeverApplied() {
    engine.nodes().plan(BASE).list(0);

    engine.start(new Request.Down(false, false));

    assertThat(engine.settled().changes()).isEqualTo(6);
    assertThat(machines()).noneMatch(it -> it.has("base") || it.has("old"));
  }

  @Test
  void aPurgeStillKnowsAModuleThatWasStoppedLongAgo() {
    engine.nodes().plan(BASE);
    engine.apply();
    engine.apply();
    engine.machine(1).edit(node -> node.file("old", ""));

    engine.start(new Request.Down(true, false));
    engine.settled();

    assertThat(engine.machine(1).has("old")).isFalse();
  }

  private List<FakeMachine> machines() {
    return IntStream.range(0, 3).mapToObj(engine::machine).toList();
  }

  private List<String> planned() {
    FakeCluster nodes = engine.nodes();
    ClusterAccess access =
        nodes.access().to(engine.plan(new Request.Apply(nodes.cluster(), true)).manifest());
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
