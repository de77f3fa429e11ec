package dev.strixup.cli.workspace;

import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.daemon.BootUnit;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Controller;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Prepares for a run that will reboot the machine on which the engine runs. */
public final class OwnReboot {
  private final CommandContext workspace;
  private final ClusterFile.Checked checked;
  private final Optional<String> node;

  /** All nodes must be in reach. */
  public OwnReboot(CommandContext workspace, ClusterFile.Checked checked, ClusterAccess access) {
    this.workspace = workspace;
    this.checked = checked;
    node =
        access.nodeIndexes().stream()
            .filter(index -> Controller.is(access.connect(index).bootId()))
            .map(access.cluster().nodeNames()::get)
            .findFirst();
  }

  /** Whether this machine is one of the nodes. */
  public boolean possible() {
    return node.isPresent();
  }

  /** Comes before the plan is shown, since the rest needs the user's own login. */
  public boolean due(Predicate<String> rebooted) {
    boolean due = node.filter(rebooted).isPresent();
    if (due) {
      workspace.process().requireOwnProcess();
    }
    return due;
  }

  public void announce() {
    requireLastingCredentials(workspace.home(), checked);
    String ending =
        new BootUnit(workspace.home()).installed()
            ? "."
            : ": the engine is set to start at boot (undo that with strixup engine disable).";
    String notice =
        " is this machine. It is rebooted last, and the run finishes with nobody logged in";
    workspace.terminal().tell(node.orElseThrow() + notice + ending);
  }

  public void prepare() {
    BootUnit unit = new BootUnit(workspace.home());
    if (!unit.installed()) {
      unit.install();
    }
  }

  /** Nobody is logged in after the reboot: no agent, no variable and no typed password is left. */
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
