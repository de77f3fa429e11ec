package dev.strixup.runtime.nodes;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.ssh.Connection;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * One attempt's right to change nodes; {@code guard.sh} keeps it on each node. A command whose
 * connection was lost runs on, and a frozen connection may deliver one late. So a claim waits for
 * the commands of earlier attempts, and from then on the node refuses theirs.
 */
public final class NodeLock {
  private static final String SCRIPT = Command.resource(NodeLock.class, "guard.sh");
  private static final String FOLDER = "/run/strixup/guard";

  /** A shell reports a command that a signal ended by this plus the signal's number. */
  public static final int KILLED = 128;

  private static final int DENIED = 199;

  private final String controller;
  private final String work;
  private final String token = UUID.randomUUID().toString();
  private final Set<Connection> claimed = new HashSet<>();

  /**
   * Claims nothing yet.
   *
   * @param controller tells this controller from others, and is shown to them
   * @param work the same for all attempts at one piece of work
   */
  public NodeLock(String controller, String work) {
    this.controller = controller;
    this.work = work;
  }

  /** Throws {@link ConnectionLost} while the node is busy, since that too is mended by waiting. */
  public void claim(Connection node) {
    synchronized (claimed) {
      if (claimed.contains(node)) {
        return;
      }
    }
    Output output = node.run(script("claim").asRoot());
    if (output.exitCode() == DENIED) {
      throw new ConnectionLost(output.stderr().strip());
    }
    if (output.exitCode() > KILLED) {
      throw new ConnectionLost("The node is ending its processes");
    }
    if (!output.ok()) {
      throw new StepFailure(
          new Problem(
              "Cannot lock " + FOLDER,
              output.tail(),
              "Check that /run is writable and that flock is installed."));
    }
    synchronized (claimed) {
      claimed.add(node);
    }
  }

  /** Keeps other controllers off the node while this one's job runs there. */
  public void renew(Connection node) {
    node.run(script("renew").asRoot());
  }

  public Output run(Connection node, Command command) {
    claim(node);
    Command guarded =
        script("run")
            .with(command.executable())
            .withInput(command.input())
            .withTimeout(command.timeout());
    Output output = node.run(command.root() ? guarded.asRoot() : guarded);
    if (output.exitCode() == DENIED && output.stderr().contains(token)) {
      throw new ConnectionLost("Another attempt has taken over the node");
    }
    return output;
  }

  private Command script(String verb) {
    return Command.of("bash", "-c", SCRIPT, "guard", verb, FOLDER, controller, work, token);
  }
}
