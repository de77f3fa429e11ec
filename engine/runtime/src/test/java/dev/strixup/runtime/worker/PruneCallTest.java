package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PruneCallTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  /** What the nodes' services use at the moment of a reading. */
  private volatile Supplier<Set<String>> inUse = Set::of;

  /** A module whose weights are files. A state needs the file that its version names. */
  private record Weights(Inspection<NoSettings> inspection, Set<String> inUse) implements Storage {
    @Override
    public Set<String> needs() {
      return Set.of(inspection.version("model").orElse("served"));
    }

    @Override
    public List<Item> items(Set<String> needed) {
      return Stream.of("served", "before", "old")
          .filter(name -> FakeStep.has(inspection.node(), name))
          .map(
              name ->
                  new Item(
                      Kind.WEIGHTS,
                      name,
                      100,
                      needed.contains(name) || inUse.contains(name) ? Use.NEEDED : Use.UNUSED,
                      shell -> shell.run(Command.of("rm", "-f", name))))
          .toList();
    }
  }

  @BeforeEach
  void fill() {
    Subject<NoSettings> subject =
        new Subject<>() {
          @Override
          public Class<NoSettings> settings() {
            return NoSettings.class;
          }

          @Override
          public Optional<Storage> storage(Inspection<NoSettings> inspection) {
            return Optional.of(new Weights(inspection, inUse.get()));
          }
        };
    engine.install(subject, FakeStep.writing("a.weights", "served", "before", "old"));
    engine.apply();
  }

  @Test
  void onlyWhatTheUserAgreedToIsDeletedAndCounted() {
    Status pruned = prune("old");

    assertThat(engine.latest().kind()).isEqualTo(RunKind.PRUNE);
    assertThat(DiskUse.freedBytes(pruned.tables())).isEqualTo(200);
    assertThat(engine.machine(1).node().files())
        .containsKeys("served", "before")
        .doesNotContainKey("old");
  }

  @Test
  void aDeletionThatFailsNamesItsNode() {
    engine.machine(1).edit(node -> node.on("rm", command -> Program.fails(1, "Read-only")));

    prune("old");
    assertThat(engine.latest().progress().causes())
        .extracting(StoredProblem::node, StoredProblem::step)
        .containsExactly(tuple("node2", "prune"));
  }

  @Test
  void whatComesIntoUseAfterTheInspectionIsKept() {
    inUse = () -> deleting() ? Set.of("old") : Set.of();

    assertThat(DiskUse.freedBytes(prune("old").tables())).isZero();
    assertThat(engine.machine(1).has("old")).isTrue();
  }

  @Test
  void whatFallsOutOfUseAfterTheInspectionIsLeftForTheNextPrune() {
    inUse = () -> deleting() ? Set.of() : Set.of("before");
    prune("before", "old");
    assertThat(engine.machine(1).node().files()).containsKey("before").doesNotContainKey("old");
  }

  @Test
  void whatIsNeededIsKeptEvenIfItWasAgreedTo() {
    prune("served", "old");
    assertThat(engine.machine(1).node().files()).containsKey("served").doesNotContainKey("old");
  }

  @Test
  void whatALostTryHasDeletedCountsAsFreed() {
    engine.machine(1).loseAnswerTo("rm -f old");
    assertThat(DiskUse.freedBytes(prune("old").tables())).isEqualTo(200);
  }

  private boolean deleting() {
    return engine.latest().status().cells().stream()
        .anyMatch(cell -> cell.phase() == Status.Phase.CHANGING);
  }

  private Status prune(String... agreed) {
    return engine.perform(
        new Request.Prune(
            Stream.of("node1", "node2")
                .flatMap(
                    node -> Stream.of(agreed).map(name -> new Manifest.Deletion(node, name, 100)))
                .toList()));
  }
}
