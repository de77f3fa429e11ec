package dev.strixup.cli.relay;

import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Runs;
import java.nio.file.Path;
import java.util.function.Function;

/** The process in which a command runs: the user's own, or the worker. */
public interface CommandProcess extends AutoCloseable {
  /** Where the user's relative paths start. */
  Path folder();

  Bundles bundles();

  /** Begins to start whatever of the engine is not running. */
  void wakeEngine();

  /** Whether both the server and the worker run. */
  default boolean engineRunning(Daemon engine) {
    return engine.running();
  }

  /** The request may be made more than once. */
  <T> T ask(Function<Runs, T> request);

  /**
   * Comes before anything that needs the user's terminal, descriptors or login. The worker then
   * gives the command back, to be run from its start.
   */
  default void requireOwnProcess() {}

  /** Lets the command use the last run's logins, if it can. */
  default void takeOver(ClusterAccess access) {}

  /** Lets the next run use the command's logins, if it can. */
  default void passOn(ClusterAccess access) {}

  /** Notes that the command only follows its run from here on. */
  void mark(Bookmark bookmark);

  /** Notes that the user has agreed to the plan with this digest. */
  default void agreed(String digest) {}

  /** What the worker had done of this command when it gave it back, or died. */
  default EarlierAttempt earlier() {
    return EarlierAttempt.NONE;
  }

  @Override
  default void close() {}
}
