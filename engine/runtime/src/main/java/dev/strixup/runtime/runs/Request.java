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

  /**
   * Applies a cluster file. With {@code restore}, the last good state is restored if the change
   * takes the service down.
   */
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

  /** Upgrades to newer versions. The model must keep {@code leastSpeed} per cent of its speed. */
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

  /** Rolls back to the previous proven state. */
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

  /**
   * Brings up the last good state again: restarts the services, reboots the nodes, or repairs only
   * what has drifted.
   */
  record Again(RunKind kind, Optional<String> model) implements Request {
    /** Creates a request for the whole cluster. */
    public Again(RunKind kind) {
      this(kind, Optional.empty());
    }

    @Override
    public NextRun plan(RunPlanner planner) {
      return planner.again(kind, model);
    }
  }

  /** Restarts the servers that do not need the unreachable nodes. */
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

  /** Deletes unused items, but only those in {@code agreed}. */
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
