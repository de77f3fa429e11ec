package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.Offers;
import dev.strixup.toolkit.Packages;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How a distribution installs kernels and lets GRUB choose among them, as read from a node. */
sealed interface Distribution permits Debian, Fedora {
  Packages packages();

  /** The prefix of GRUB's program names, which is also its folder in /boot. */
  String grub();

  /** The releases whose packages are fully installed. */
  List<String> installed();

  Stream<String> offered(Offers offers, String running);

  /**
   * Returns the package manager's arguments for installing a release with the same set of packages
   * as the running one.
   */
  List<String> request(String release, String running);

  /** Gives an installed release the boot entry that it lacks. */
  Command finishInstalling(String release);

  /** Returns any side effect of an upgrade that the user should know about before agreeing. */
  Optional<Problem> notice();

  /** Returns the changes that make the package manager's settings match a saved choice. */
  List<Change> keep(Choice choice);

  /** Returns a kernel's boot entry, if GRUB can be told to start it. */
  Optional<Entry> entry(String release);

  boolean isDefault(String release);

  /** Whether the choice's trial is set up: the old kernel is the default, whatever is installed. */
  boolean holds(Choice trial);

  /** Saves a choice in place of an earlier one. Its standing kernel must have an entry. */
  List<Command> save(Choice choice, Choice earlier);

  /** Returns the commands that prepare the trial kernel's boot entry. */
  List<Command> prepare(Choice trial);

  Removal removal();

  /** A boot entry, by the name that GRUB's {@code default} takes. */
  record Entry(String id, String arguments) {}
}
