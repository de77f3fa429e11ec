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
 * A package whose own service must not run. Debian starts a service on installation, open to
 * everyone, so strixup blocks the unit during the installation and then disables it. A package that
 * was already installed is left as the user set it up.
 *
 * @param job the name of the installation job
 * @param unit the package's own systemd unit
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

  /** Whether strixup has started installing the package, and has not finished. */
  public boolean isHeld(Node node) {
    return exists(node, holdPath());
  }

  /** Inspects the package. {@code words} are its name and any options for the package manager. */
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
    // A running installation is allowed to finish: stopping it could break the package database.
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
