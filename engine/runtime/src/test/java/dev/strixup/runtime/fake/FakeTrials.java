package dev.strixup.runtime.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Step;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.Run;
import dev.strixup.workflows.Status;
import java.util.Map;
import java.util.Optional;

/** One node with two engines to choose from, and the commands that make trials of them. */
public final class FakeTrials {
  public final FakeServer old;
  public final FakeServer other;
  private final FakeDaemon engine;
  private final Map<String, ModuleContents> modules;

  /** The old engine then serves version 1. */
  public FakeTrials(FakeDaemon engine) {
    this.engine = engine;
    old = new FakeServer("old", engine.machine(0));
    other = new FakeServer("other", engine.machine(0));
    modules = Map.of("old", old.contents(), "other", other.contents());
    modules.forEach(engine::install);
    file("old");
    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
  }

  public Cluster file(String module) {
    return engine.nodes().plan(modules.get(module).steps().toArray(Step<?>[]::new)).cluster();
  }

  public void apply(String module, boolean restore) {
    engine.start(new Request.Apply(file(module), restore));
  }

  public void upgradeTo(String version) {
    engine.start(new Request.Upgrade(image(version), 80));
  }

  public Versions image(String version) {
    return new Versions(Map.of("node1", Map.of(old.name(), version)));
  }

  public Optional<Cluster> before() {
    return engine.states().rollbackTarget();
  }

  public void rollBack() {
    engine.start(new Request.Rollback());
  }

  public Run settled() {
    engine.settled();
    return engine.latest();
  }
}
