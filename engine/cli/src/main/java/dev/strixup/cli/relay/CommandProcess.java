package dev.strixup.cli.relay;

import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Runs;
import java.nio.file.Path;
import java.util.function.Function;

/** The process in which a command runs: the user's own, or the worker. */
public interface CommandProcess extends AutoCloseable {
  /** Returns the folder against which the user's relative paths are resolved. */
  Path folder();

  Bundles bundles();

  /** Starts the parts of the engine that are not running, without waiting for them. */
  void wakeEngine();

  /** Whether both the server and the worker run. */
  default boolean engineRunning(Daemon engine) {
    return engine.running();
  }

  /** Sends a request to the engine. The request may be retried. */
  <T> T ask(Function<Runs, T> request);

  /**
   * Must be called before anything that needs the user's terminal, file descriptors or login
   * session. In the worker, it hands the command back to the user's process, which runs it from the
   * beginning.
   */
  default void requireOwnProcess() {}

  /** Lets the command use the last run's logins, if it can. */
  default void takeOver(ClusterAccess access) {}

  /** Lets the next run use the command's logins, if it can. */
  default void passOn(ClusterAccess access) {}

  /** Records that, from this point, the command only follows its run. */
  void mark(Bookmark bookmark);

  /** Notes that the user has agreed to the plan with this digest. */
  default void agreed(String digest) {}

  /** Returns how far the worker got with this command before it handed the command back or died. */
  default EarlierAttempt earlier() {
    return EarlierAttempt.NONE;
  }

  @Override
  default void close() {}
}
