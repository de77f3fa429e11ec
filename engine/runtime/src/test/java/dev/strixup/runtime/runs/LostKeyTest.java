package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Finding;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.workflows.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LostKeyTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);

  @Test
  void aRunWithAnotherKeyIsNamedAndCanBeEnded() {
    engine.install(FakeStep.of("a.stuck", it -> Finding.needsOperator("No", "", ""))).apply();
    PrivateFiles.write(engine.nodes().home().state().resolve("key"), "n".repeat(32));
    Runs withNewKey = new Runs(engine.client(), engine.nodes().home());

    assertThatThrownBy(() -> withNewKey.latest(FakeCluster.NAME))
        .hasMessageContaining("another key");
    assertThat(engine.runs().abandonForeign(FakeCluster.NAME)).isFalse();
    assertThat(withNewKey.abandonForeign(FakeCluster.NAME)).isTrue();
    assertThat(withNewKey.latest(FakeCluster.NAME).orElseThrow().status().state())
        .isEqualTo(Status.State.CANCELLED);
  }
}
