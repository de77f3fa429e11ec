package dev.strixup.ssh;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import java.io.OutputStream;
import java.time.Duration;

/**
 * One connection to a node. It never spans a reboot, and once lost it stays lost, so that no caller
 * continues across a reboot without noticing. Safe to use from several threads.
 */
public interface Connection extends AutoCloseable {
  String bootId();

  Output run(Command command);

  /**
   * Verifies that commands can run as root.
   *
   * @throws Refusal if sudo refuses
   */
  void becomeRoot();

  /** Runs a command without a time limit, passes on its output, and returns its exit code. */
  int stream(Command command, OutputStream sink);

  /**
   * Connects to a port as the node sees it.
   *
   * @throws ConnectionLost if the node is lost, or nothing listens there
   * @throws Refusal if the node cannot run the {@link Relay}
   */
  Forward forward(String host, int port);

  boolean alive();

  /**
   * Whether the connection still works, and the given credentials could have made the same login.
   */
  boolean serves(Credentials other);

  /** How long the connection has been unused. */
  Duration idle();

  /** Counts as a use, so that {@link #idle} starts again from zero. */
  void touch();

  @Override
  void close();
}
