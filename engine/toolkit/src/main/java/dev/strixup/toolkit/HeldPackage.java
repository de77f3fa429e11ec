package dev.strixup.toolkit;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A package whose own service must not run. Debian starts one at once, open to everyone, so its
 * unit is held back while the package is installed, and then disabled. A package that was there
 * before is left as the user has set it up.
 *
 * @param job names the installation's job
 * @param unit the package's own
 * @param programs the paths at which the distributions put its program
 */
public record HeldPackage(String job, String unit, List<String> programs) {
  public Optional<String> program(Node node) {
    return programs.stream().filter(path -> exists(node, path)).findFirst();
  }

  /** The drop-in that keeps the unit from starting. */
  public ManagedFile hold() {
    return ManagedFile.system(holdPath(), "[Unit]\nConditionPathExists=!" + holdPath() + "\n");
  }

  /** Whether strixup has begun to install it, and has not finished. */
  public boolean isHeld(Node node) {
    return exists(node, holdPath());
  }

  /** {@code words} are the package's name, and options for the tool. */
  public Finding inspect(Node node, Packages packages, List<String> words) {
    Optional<Finding> due = packages.pursue(node, job, words, words);
    if (due.isEmpty()) {
      return isHeld(node) ? Finding.drift(release()) : Finding.satisfied();
    }
    if (due.get() instanceof Finding.Drift install && program(node).isEmpty()) {
      List<Change> changes = new ArrayList<>(hold().drift(node).stream().toList());
      changes.addAll(install.changes());
      return new Finding.Drift(changes, install.cause(), install.facts(), install.warnings());
    }
    return due.get();
  }

  public Removal removal(Node node, Removal.Depth depth) {
    Job installation = Packages.APT.job(job, List.of());
    // A running installation is left to end: stopping it could break the package database.
    if (depth != Removal.Depth.PURGE || installation.state(node).phase() == Job.Phase.RUNNING) {
      return Removal.of(List.of());
    }
    List<Change> changes = new ArrayList<>(installation.removal(node, depth).changes());
    if (isHeld(node)) {
      changes.add(release());
    }
    return new Removal(
        changes, program(node).stream().map(path -> "The package of " + path).toList());
  }

  private Change release() {
    return Change.of(
        "Disable the package's own " + unit,
        shell -> {
          // Some distributions' packages have no unit.
          if (shell.probe(Command.of("systemctl", "is-enabled", unit)).ok()) {
            shell.run(Command.of("systemctl", "disable", unit).asRoot());
          }
          shell.run(NodeFiles.ROOT.delete(holdPath()));
          shell.attempt(Command.of("rmdir", holdFolder()).asRoot());
          shell.run(Command.of("systemctl", "daemon-reload").asRoot());
        });
  }

  private String holdFolder() {
    return "/etc/systemd/system/" + unit + ".d";
  }

  private String holdPath() {
    return holdFolder() + "/strixup-hold.conf";
  }

  private static boolean exists(Node node, String path) {
    return node.probe(Command.of("test", "-e", path)).ok();
  }
}
