package dev.strixup.runtime.watch;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import java.util.function.Predicate;

/**
 * Keeps a repair from stopping a server that answers, however long its queue. An unreachable head
 * may still be serving, so the connection error is rethrown and the call waits.
 */
public final class Harmless {
  static final String WAITS = "The model answers, and the repair would stop it";

  private Harmless() {}

  /** Whether making this step's changes could stop the server. */
  public static boolean interrupts(StepSpec<?> step, Finding finding) {
    return finding instanceof Finding.Drift drift
        && drift.changes().stream()
            .map(Change::kind)
            .anyMatch(
                kind ->
                    kind == Change.Kind.INTERRUPTING
                        || (step.displaces() && kind != Change.Kind.PROOF));
  }

  /** Throws if a repair would stop a server that answers. Call this before such a change. */
  public static void requireForChange(ClusterAccess access, Bundles bundles) {
    require(access, bundles, live -> live.servingOrThrow() || live.workingOrThrow());
  }

  /** A hung GPU leaves the API up, so only a model that really works prevents a reboot. */
  public static void requireForReboot(ClusterAccess access, Bundles bundles) {
    require(access, bundles, LiveState::workingOrThrow);
  }

  private static void require(ClusterAccess access, Bundles bundles, Predicate<LiveState> answers) {
    if (access.manifest().repairing()
        && bundles.withAll(modules -> answers.test(new LiveState(access, modules)))) {
      throw new StepFailure(
          new Problem(WAITS, "", "Run strixup apply when downtime is acceptable."));
    }
  }
}
