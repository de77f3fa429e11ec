package dev.strixup.runtime.runs;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.tune.SearchSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a command or a watch wants done to a cluster. */
public sealed interface Request {
  RunKind kind();

  NextRun plan(RunPlanner planner);

  /** {@code restore}: whether to restore the last good state if the change takes it down. */
  record Apply(Cluster file, boolean restore) implements Request {
    @Override
    public RunKind kind() {
      return RunKind.APPLY;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.apply(file, restore);
    }
  }

  /** {@code leastSpeed}: the per cent of its speed that the model must keep. */
  record Upgrade(Versions newer, int leastSpeed) implements Request {
    @Override
    public RunKind kind() {
      return RunKind.UPGRADE;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.upgrade(newer, leastSpeed);
    }
  }

  /** To the proven state before this one. */
  record Rollback() implements Request {
    @Override
    public RunKind kind() {
      return RunKind.ROLLBACK;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.rollback();
    }
  }

  /** Of the services, the nodes, or only what has drifted: a restart, a reboot or a repair. */
  record Again(RunKind kind, Optional<String> model) implements Request {
    /** For the whole cluster. */
    public Again(RunKind kind) {
      this(kind, Optional.empty());
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.again(kind, model);
    }
  }

  /** A restart of the servers that do without the nodes which are out of reach. */
  record RestartWithout(Set<String> absent, Optional<String> model) implements Request {
    @Override
    public RunKind kind() {
      return RunKind.RESTART;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.restartWithout(absent, model);
    }
  }

  /** A search for faster settings, which ends with the last good state. */
  record Tune(SearchSpec search) implements Request {
    @Override
    public RunKind kind() {
      return RunKind.TUNE;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.tune(search);
    }
  }

  /** {@code agreed}: all that may be deleted. */
  record Prune(List<Manifest.Deletion> agreed) implements Request {
    @Override
    public RunKind kind() {
      return RunKind.PRUNE;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.prune(agreed);
    }
  }

  /** Stops serving. */
  record Down(boolean purge, boolean powerOff) implements Request {
    @Override
    public RunKind kind() {
      return purge ? RunKind.PURGE : RunKind.DOWN;
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.down(kind(), powerOff);
    }
  }
}
