package dev.strixup.cli.workspace;

import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.daemon.BootUnit;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Controller;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Prepares for a run that reboots the machine on which the engine runs. Does nothing for other
 * runs.
 */
public final class OwnReboot {
  private final CommandContext context;
  private final Cluster cluster;
  private final Optional<String> node;

  /**
   * Must be called before the plan is shown, because the remaining work needs the user's own login
   * session.
   */
  OwnReboot(CommandContext context, ClusterAccess access, Predicate<String> rebooted) {
    this.context = context;
    cluster = access.cluster();
    node = ownNode(access, rebooted);
    node.ifPresent(due -> context.requireOwnProcess());
  }

  /**
   * Returns this machine's node name, if it is one of the nodes that pass the test. Those nodes
   * must be reachable.
   */
  public static Optional<String> ownNode(ClusterAccess access, Predicate<String> test) {
    return access.cluster().nodes().stream()
        .filter(node -> test.test(node.name()) && Controller.is(access.connect(node).bootId()))
        .map(Cluster.Member::name)
        .findFirst();
  }

  void announce() {
    if (node.isPresent()) {
      requireLastingCredentials(
          context.home(), new StoredCluster(cluster).checked(context.modules()));
      String ending =
          new BootUnit(context.home()).installed()
              ? "."
              : ": the engine is set to start at boot (undo that with strixup engine disable).";
      String notice =
          " is this machine. It is rebooted last, and the run finishes with nobody logged in";
      context.terminal().tell(node.get() + notice + ending);
    }
  }

  void prepare() {
    BootUnit unit = new BootUnit(context.home());
    if (node.isPresent() && !unit.installed()) {
      unit.install();
    }
  }

  /**
   * Fails unless the credentials survive a reboot, after which there is no SSH agent, environment
   * variable or typed password.
   */
  public static void requireLastingCredentials(Home home, ClusterFile.Checked checked) {
    List<Problem> problems = new ArrayList<>();
    for (Secret secret : checked.secrets()) {
      if (secret.source() == Secret.Source.ENV) {
        problems.add(
            new Problem(
                "The variable "
                    + secret.reference()
                    + " is gone once you have logged out, or this machine has rebooted",
                "",
                "Keep the secret in a file, and write {file: PATH}."));
      }
    }
    problems.addAll(Controller.loginsThatWillNotLast(home, checked.cluster()));
    if (!problems.isEmpty()) {
      throw new CannotContinue(problems);
    }
  }
}
