package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.workflows.Status;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node that leaves the cluster loses its keys, and keeps all else. */
class DroppedTrustTest {
  /** Only a purge removes its file. */
  private record Lasting(FakeStep step, boolean holdsTrust) implements Step<NoSettings> {
    @Override
    public StepSpec<NoSettings> spec() {
      return step.spec();
    }

    @Override
    public Finding inspect(Inspection<NoSettings> inspection) {
      return step.inspect(inspection);
    }

    @Override
    public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
      return depth == Removal.Depth.PURGE ? step.removal(inspection, depth) : Removal.of(List.of());
    }
  }

  private static final Lasting KEY = new Lasting(FakeStep.writing("access.key", "key"), true);
  private static final Lasting SETUP = new Lasting(FakeStep.writing("base.setup", "setup"), false);

  @RegisterExtension final FakeDaemon engine = new FakeDaemon(3);

  @BeforeEach
  void bringUp() {
    assertThat(engine.install(KEY, SETUP).apply().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void aDroppedNodeLosesOnlyItsTrustAndARollbackBringsThatBack() {
    engine.nodes().list(0, 1);

    engine.apply();
    assertThat(having("key")).containsExactly(0, 1);
    assertThat(having("setup")).containsExactly(0, 1, 2);

    assertThat(engine.perform(new Request.Rollback()).state()).isEqualTo(Status.State.DONE);
    assertThat(having("key")).containsExactly(0, 1, 2);
  }

  @Test
  void aNodeThatIsDroppedAfterADownLeavesTheClusterToo() {
    engine.perform(new Request.Down(false, false));
    assertThat(having("key")).containsExactly(0, 1, 2);
    engine.nodes().list(0, 1);

    engine.apply();

    assertThat(having("key")).containsExactly(0, 1);
    assertThat(engine.machine(2).recordFile()).doesNotExist();
  }

  @Test
  void aPurgeAfterADownLeavesNoKeyOnANodeThatWasDroppedMeanwhile() {
    engine.perform(new Request.Down(false, false));
    engine.nodes().list(0, 1);

    engine.start(new Request.Down(true, false));
    engine.settled();

    assertThat(having("key")).isEmpty();
  }

  @Test
  void aDroppedNodeLosesTheKeysOfAModuleThatWasDroppedEarlier() {
    engine.nodes().plan(SETUP);
    engine.apply();
    engine.nodes().list(0, 1);

    engine.apply();

    assertThat(having("key")).containsExactly(0, 1);
  }

  @Test
  void aNodeUnderANewAddressKeepsItsKey() {
    engine.nodes().plan(SETUP);
    String file = Json.write(engine.nodes().cluster());
    Cluster moved = Json.read(file.replace("node2.invalid", "elsewhere.invalid"), Cluster.class);

    assertThat(engine.perform(new Request.Apply(moved, true)).state()).isEqualTo(Status.State.DONE);

    assertThat(having("key")).containsExactly(0, 1, 2);
  }

  private List<Integer> having(String file) {
    return IntStream.range(0, 3).filter(node -> engine.machine(node).has(file)).boxed().toList();
  }
}
