package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.Offers;
import dev.strixup.toolkit.Packages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Fedora, where GRUB starts the saved entry, and each new kernel makes itself the saved entry. */
record Fedora(BatchRead batch) implements Distribution {
  static final String SETTINGS = "/etc/sysconfig/kernel";
  private static final String MENU = "/boot/grub2/grub.cfg";
  static final List<String> FILES =
      List.of(MENU, SETTINGS, DnfKeep.SYSTEM_DROP_INS, DnfKeep.DROP_INS, DnfKeep.MAIN);
  static final Command QUERY =
      Command.of("rpm", "-qa", "--qf", "%{NAME} %{VERSION}-%{RELEASE}.%{ARCH}\\n", "kernel*");
  static final Command ENTRIES = Command.of("grubby", "--info=ALL");
  static final Command DEFAULT = Command.of("grubby", "--default-kernel");
  static final Command BOOT = Command.of("ls", "/boot");

  private static final String CORE = "kernel-core";
  private static final String HOLD = "UPDATEDEFAULT=no # strixup, while a kernel is on trial";

  @Override
  public Packages packages() {
    return Packages.DNF;
  }

  @Override
  public String grub() {
    return "grub2";
  }

  @Override
  public List<String> installed() {
    return parts().filter(part -> part[0].equals(CORE)).map(part -> part[1]).toList();
  }

  @Override
  public Stream<String> offered(Offers offers, String running) {
    String architecture = running.substring(running.lastIndexOf('.'));
    return Stream.ofNullable(offers.versions().get(CORE)).map(version -> version + architecture);
  }

  @Override
  public List<String> request(String release, String running) {
    return Stream.concat(Stream.of("--refresh"), names(running).map(name -> name + "-" + release))
        .toList();
  }

  /** Handles a power failure before the package's last script, which dnf will not run again. */
  @Override
  public Command finishInstalling(String release) {
    return Command.of("kernel-install", "add", release, "/lib/modules/" + release + "/vmlinuz")
        .asRoot();
  }

  @Override
  public Optional<Problem> notice() {
    if (dnf().ownersLimit() == 0 || dnf().inForce()) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            "dnf will keep the kernel for rollback through your next kernel update, but may remove it in the one after",
            DnfKeep.DROP_IN
                + " will leave room for one more kernel than the upgrade leaves installed.",
            "To keep more kernels, first raise " + DnfKeep.LIMIT + " in " + DnfKeep.MAIN + "."));
  }

  @Override
  public List<Change> keep(Choice choice) {
    if (!needsKeeping(choice)) {
      return dnf().removal();
    }
    return dnf().inForce()
        ? List.of()
        : List.of(
            Change.of(
                "Keep dnf from removing the kernel for rollback",
                protect(choice).toArray(Command[]::new)));
  }

  /** An entry is written before its initramfs, so it counts only once the initramfs exists. */
  @Override
  public Optional<Entry> entry(String release) {
    if (!batch.text(MENU).contains("set default=\"${saved_entry}\"")
        || batch
            .output(BOOT)
            .stdout()
            .lines()
            .noneMatch(("initramfs-" + release + ".img")::equals)) {
      return Optional.empty();
    }
    return Stream.of(batch.output(ENTRIES).stdout().split("(?m)^index="))
        .map(entry -> Fields.parse(entry, '='))
        .filter(entry -> entry.get("kernel").endsWith("/vmlinuz-" + release))
        .filter(entry -> entry.get("id").endsWith(release))
        .map(entry -> new Entry(entry.get("id"), entry.get("args")))
        .findFirst();
  }

  @Override
  public boolean isDefault(String release) {
    return batch.output(DEFAULT).text().endsWith("/vmlinuz-" + release);
  }

  @Override
  public boolean holds(Choice trial) {
    return isDefault(trial.standing()) && settings(true).equals(batch.text(SETTINGS));
  }

  @Override
  public List<Command> save(Choice choice, Choice earlier) {
    List<Command> commands =
        new ArrayList<>(needsKeeping(choice) ? protect(choice) : dnf().restore());
    String standing = entry(choice.standing()).orElseThrow().id();
    commands.add(Command.of("grub2-set-default", standing).asRoot());
    if (!earlier.trial().equals(choice.trial()) && entry(earlier.trial()).isPresent()) {
      commands.addAll(edit(earlier, "--remove-args="));
    }
    String settings = settings(choice.onTrial());
    if (!settings.equals(batch.text(SETTINGS))) {
      commands.add(NodeFiles.ROOT.write(SETTINGS, "644", settings + "\n"));
    }
    return commands;
  }

  @Override
  public List<Command> prepare(Choice trial) {
    return edit(trial, "--args=");
  }

  /**
   * Leaves the saved entry alone. It belongs to the system, and the next kernel update changes it.
   */
  @Override
  public Removal removal() {
    return Removal.of(dnf().removal());
  }

  private DnfKeep dnf() {
    return new DnfKeep(batch);
  }

  private boolean needsKeeping(Choice choice) {
    return choice.onTrial() || installed().contains(choice.previous());
  }

  private List<Command> protect(Choice choice) {
    // The default kernel is not excluded: dnf offers no updates of a package that it cannot see.
    List<String> forRollback =
        names(choice.previous())
            .filter(name -> !choice.previous().equals(choice.standing()))
            .map(name -> name + "-" + choice.previous())
            .toList();
    return dnf().save(installed().size(), forRollback);
  }

  private static List<Command> edit(Choice trial, String option) {
    Command edit =
        Command.of(
            "grubby",
            "--update-kernel=/boot/vmlinuz-" + trial.trial(),
            option + String.join(" ", trial.arguments()));
    return trial.arguments().isEmpty() ? List.of() : List.of(edit.asRoot());
  }

  /**
   * The file is a shell script, so an appended line overrides the user's setting without editing
   * it.
   */
  private String settings(boolean held) {
    String users = batch.text(SETTINGS).replace(HOLD, "").strip();
    return held && !users.isEmpty() ? users + "\n" + HOLD : users;
  }

  /** The names of the packages that make up an installed release. */
  private Stream<String> names(String release) {
    return parts()
        .filter(part -> part[1].equals(release))
        .map(part -> part[0])
        .filter(name -> name.matches("kernel(-core|-devel|-modules(-core|-extra)?)?"))
        .sorted();
  }

  /** Each installed package's name and release. */
  private Stream<String[]> parts() {
    return batch
        .output(QUERY)
        .stdout()
        .lines()
        .map(line -> line.split(" ", 2))
        .filter(words -> words.length == 2);
  }
}
