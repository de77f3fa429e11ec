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

  /** The start of the names of GRUB's programs, and its folder in /boot. */
  String grub();

  /** The releases whose packages are installed whole. */
  List<String> installed();

  Stream<String> offered(Offers offers, String running);

  /** What to ask the package tool for, to get a release with the parts that the running one has. */
  List<String> request(String release, String running);

  /** Gives an installed release the boot entry that it lacks. */
  Command finishInstalling(String release);

  /** What else an upgrade changes, that the user should know of before agreeing. */
  Optional<Problem> notice();

  /** What the package tool's settings need in order to fit a choice that was saved earlier. */
  List<Change> keep(Choice choice);

  /** A kernel's place in the menu, if GRUB can be told to start it. */
  Optional<Entry> entry(String release);

  boolean isDefault(String release);

  /** Whether the choice's trial is set up: the old kernel is the default, whatever is installed. */
  boolean holds(Choice trial);

  /** Saves a choice in place of an earlier one. Its standing kernel must have an entry. */
  List<Command> save(Choice choice, Choice earlier);

  /** What the trial kernel's own entry needs before its boot. */
  List<Command> prepare(Choice trial);

  Removal removal();

  /** A boot entry, by the name that GRUB's {@code default} takes. */
  record Entry(String id, String arguments) {}
}
