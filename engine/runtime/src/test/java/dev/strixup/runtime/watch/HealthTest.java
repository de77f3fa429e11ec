package dev.strixup.runtime.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Subject;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeServer;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.nodes.Diagnosis;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server of a model that generates no text, such as an embedding model. */
class HealthTest {
  @RegisterExtension final FakeCluster nodes = new FakeCluster(1);
  private final FakeServer server = new FakeServer("app", nodes.machine(0));
  private final FakeStep step = FakeStep.satisfied("app.start");

  @BeforeEach
  void serve() {
    server.generatesText = false;
    nodes.plan(step);
    nodes.machine(0).node().file("app-1", "");
  }

  @Test
  void itIsWellWhileItAnswersAndFailsWhenItDoesNot() {
    Map<String, ModuleContents> modules =
        Map.of(
            "app",
            new ModuleContents(List.of(step), Optional.of(server), false, List.of(), Map.of()));
    assertThat(Health.of(nodes.access(), modules).errors()).isEmpty();

    server.startFails = true;
    assertThat(Health.of(nodes.access(), modules).errors())
        .extracting(Diagnosis.Item::problem)
        .containsExactly("The model does not answer a request");
  }

  @Test
  void itCountsAsAnEngineAndABenchmarkSaysWhyItCannotRun() {
    Map<String, Subject<?>> subjects = Map.of("app", server);

    assertThat(ServedModel.engines(subjects)).containsKey("app");
    assertThatThrownBy(() -> ServedModel.of(nodes.access(), subjects))
        .hasMessageContaining("cannot be benchmarked");
  }
}
