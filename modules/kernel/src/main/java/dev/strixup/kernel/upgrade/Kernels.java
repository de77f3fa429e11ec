package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Packages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A node's kernels: the running one, the installed ones, and strixup's choice among them. */
record Kernels(String running, Choice choice, Distribution distribution) {
  /** The name under which a state records this version. */
  static final String NAME = "kernel";

  private static final Command RUNNING = Command.of("uname", "-r");
  private static final Command SYNC =
      Command.of("sync", "--file-system", "/boot").asRoot().withTimeout(Duration.ofMinutes(10));

  /** Reads the node in one round trip. The other distribution's commands fail harmlessly. */
  static Kernels of(Node node) {
    List<String> files =
        Stream.of(List.of(OsRelease.PATH, Choice.PATH), Debian.FILES, Fedora.FILES)
            .flatMap(List::stream)
            .toList();
    BatchRead batch =
        BatchRead.asRoot(
            node,
            files,
            RUNNING,
            Debian.QUERY,
            Fedora.QUERY,
            Fedora.ENTRIES,
            Fedora.DEFAULT,
            Fedora.BOOT);
    Optional<Packages> packages = OsRelease.parse(batch.text(OsRelease.PATH)).packages();
    return new Kernels(
        batch.read(RUNNING).strip(),
        Choice.parse(batch.text(Choice.PATH)),
        packages.equals(Optional.of(Packages.DNF)) ? new Fedora(batch) : Debian.from(batch));
  }

  /**
   * Whether a package installed the running kernel. If the node is a container, or its kernel was
   * built by hand, strixup must not replace the kernel.
   */
  boolean packaged() {
    return Releases.isPlain(running) && distribution.installed().contains(running);
  }

  boolean canStart(String release) {
    return distribution.installed().contains(release) && distribution.entry(release).isPresent();
  }

  /**
   * Writes the record first, so that the later commands can be undone even after an interruption.
   */
  Change beginTrial(Choice trial) {
    // An installation may change the default, so this can be needed both before it and after it.
    String meanwhile = canStart(trial.trial()) ? "" : " while " + trial.trial() + " is installed";
    return change(
        "Keep kernel " + trial.standing() + " as the default" + meanwhile,
        List.of(trial.write()),
        forgetSingleBoot(),
        distribution.save(trial, choice),
        List.of(SYNC));
  }

  /** Ends any trial. The record is written last, because the old record shows that work remains. */
  Change settle(String release) {
    Choice settled = choice.settledOn(release, running);
    return change(
        "Make kernel " + release + " the default",
        distribution.save(settled, choice),
        forgetSingleBoot(),
        ReturnTimer.remove(),
        List.of(NodeFiles.ROOT.delete(TryKernel.ORDERED), SYNC, settled.write()));
  }

  Change bootOnce(Command note) {
    String entry = distribution.entry(choice.trial()).orElseThrow().id();
    return change(
        "Give kernel " + choice.trial() + " a single boot",
        distribution.prepare(choice),
        ReturnTimer.install(choice.trial(), distribution.grub()),
        List.of(grub("grub-reboot").with(entry), SYNC, note));
  }

  /** One of GRUB's programs, by this distribution's name for it. */
  Command grub(String program) {
    return Command.of(program.replace("grub", distribution.grub())).asRoot();
  }

  Problem cannotStart(String release) {
    return distribution.installed().contains(release)
        ? new Problem(
            "GRUB cannot be told to start kernel " + release,
            "The boot menu in /boot/" + distribution.grub() + " has no entry that can be chosen",
            "Choosing a kernel needs GRUB with the distribution's own menu, and on Fedora"
                + " GRUB_DEFAULT=saved. Otherwise change the kernel by hand.")
        : new Problem(
            "Kernel " + release + " is not installed",
            "Installed: " + String.join(", ", distribution.installed()),
            "Install it with " + distribution.packages().tool() + ", then try again.");
  }

  private List<Command> forgetSingleBoot() {
    return List.of(grub("grub-editenv").with("-", "unset", "next_entry"));
  }

  @SafeVarargs
  private static Change change(String summary, List<Command>... parts) {
    List<Command> commands = new ArrayList<>();
    for (List<Command> part : parts) {
      commands.addAll(part);
    }
    return Change.of(summary, commands.toArray(Command[]::new));
  }
}
