package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The other clusters whose weights and images prune must spare. */
class NeighboursTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(3);

  @BeforeEach
  void bringUp() {
    engine.nodes().list(0, 1);
    engine.install(FakeStep.writing("a.service", "service")).apply();
  }

  @Test
  void onlyAnotherClusterWithANodeInCommonIsANeighbour() {
    record("cellar", 1, 2);
    record("garage", 2);

    assertThat(neighboursOf(0, 1)).containsOnly("cellar");
    assertThat(neighboursOf(0)).isEmpty();
  }

  private void record(String name, int... nodes) {
    Cluster like = engine.nodes().list(nodes).cluster();
    Cluster other = new Cluster(name, "/", like.nodes(), like.sections(), List.of(), like.steps());
    new Applied(other, List.of(other), 0, true).save(engine.nodes().home());
  }

  private Stream<String> neighboursOf(int... nodes) {
    return ProvenStates.ofNeighbours(engine.nodes().home(), engine.nodes().list(nodes).cluster())
        .map(Cluster::name);
  }
}
