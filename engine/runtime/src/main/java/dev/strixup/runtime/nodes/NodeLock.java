package dev.strixup.runtime.nodes;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.ssh.Connection;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The lock that lets one attempt change nodes. {@code node-lock.sh} enforces it on each node. A
 * command keeps running after its connection is lost, and a frozen connection may deliver a command
 * late. A claim therefore waits for the commands of earlier attempts, and the node then refuses
 * further commands from them. The node also refuses every command from a run that does not hold the
 * cluster's lease.
 */
public final class NodeLock {
  public static final String FOLDER = "/run/strixup";
  public static final String RECORD_FOLDER = "/var/lib/strixup/cluster";

  /** When a signal ends a command, the shell's exit code is this value plus the signal's number. */
  public static final int KILLED = 128;

  private static final String SCRIPT = Command.resource(NodeLock.class, "node-lock.sh");
  private static final int NOT_LEASED = 198;
  private static final int DENIED = 199;

  /** The cause of a {@link ConnectionLost} that lasts until the run has taken the lease again. */
  public static final class NotLeased extends RuntimeException {}

  private final String run;
  private final String work;
  private final String token = UUID.randomUUID().toString();
  private final Set<Connection> claimed = ConcurrentHashMap.newKeySet();

  /** Claims nothing yet. {@code work} is the same for all attempts at one piece of work. */
  public NodeLock(ClusterAccess access, String work) {
    run = access.manifest().run();
    this.work = work;
  }

  /**
   * Claims the node. Throws {@link ConnectionLost} while the node is busy, because the remedy is
   * the same: wait and retry.
   */
  public void claim(Connection node) {
    if (claimed.contains(node)) {
      return;
    }
    Output output = leased(node.run(script("claim").asRoot()));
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
    claimed.add(node);
  }

  public Output run(Connection node, Command command) {
    claim(node);
    Command locked =
        script("run")
            .with(command.executable())
            .withInput(command.input())
            .withTimeout(command.timeout());
    Output output = leased(node.run(command.root() ? locked.asRoot() : locked));
    if (output.exitCode() == DENIED && output.stderr().contains(token)) {
      throw new ConnectionLost("Another attempt has taken over the node");
    }
    return output;
  }

  private Output leased(Output output) {
    if (output.exitCode() == NOT_LEASED && output.stderr().contains(token)) {
      throw new ConnectionLost("The run does not have the lease on the node", new NotLeased());
    }
    return output;
  }

  private Command script(String verb) {
    return Command.of("bash", "-c", SCRIPT, "node-lock", verb)
        .with(FOLDER, RECORD_FOLDER + "/record.json", run, work, token);
  }
}
