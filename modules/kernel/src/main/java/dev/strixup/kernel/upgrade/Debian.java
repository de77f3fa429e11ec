package dev.strixup.kernel.upgrade;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.Offers;
import dev.strixup.toolkit.Packages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Debian and Ubuntu. GRUB starts the newest kernel there, so choosing another takes a drop-in file.
 *
 * @param statuses the status that dpkg reports for each kernel package
 */
record Debian(GrubMenu menu, Map<String, String> statuses, BatchRead batch)
    implements Distribution {
  static final String PIN = "/etc/default/grub.d/zz-strixup-kernel.cfg";
  static final String KEEP = "/etc/apt/apt.conf.d/90strixup-kernel";
  private static final String MENU = "/boot/grub/grub.cfg";
  static final List<String> FILES = List.of(MENU, PIN, KEEP);
  static final Command QUERY =
      Command.of("dpkg-query", "-W", "-f", "${Package} ${db:Status-Status}\\n", "linux-*");

  private static final Command UPDATE =
      Command.of("update-grub").asRoot().withTimeout(Duration.ofMinutes(10));

  static Debian from(BatchRead batch) {
    Map<String, String> statuses =
        batch
            .output(QUERY)
            .stdout()
            .lines()
            .map(line -> line.split(" ", 2))
            .filter(words -> words.length == 2 && !words[1].matches("not-installed|config-files"))
            .collect(toMap(words -> words[0], words -> words[1], (one, other) -> one));
    return new Debian(GrubMenu.parse(batch.text(MENU)), statuses, batch);
  }

  @Override
  public Packages packages() {
    return Packages.APT;
  }

  @Override
  public String grub() {
    return "grub";
  }

  @Override
  public List<String> installed() {
    return releases(statuses.keySet())
        .filter(release -> parts(release).map(statuses::get).allMatch("installed"::equals))
        .toList();
  }

  @Override
  public Stream<String> offered(Offers offers, String running) {
    return releases(offers.versions().keySet());
  }

  /** Uses a pattern, so that apt skips any package that the new release no longer has. */
  @Override
  public List<String> request(String release, String running) {
    String kinds =
        parts(running).map(name -> name.replace("-" + running, "")).collect(joining("|"));
    return List.of("--mark-auto", "^(" + kinds + ")-" + literal(release) + "$");
  }

  @Override
  public Command finishInstalling(String release) {
    return UPDATE;
  }

  @Override
  public Optional<Problem> notice() {
    return Optional.empty();
  }

  /**
   * Changes nothing: apt's drop-in names each kernel, so it has no effect once they are removed.
   */
  @Override
  public List<Change> keep(Choice choice) {
    return List.of();
  }

  @Override
  public Optional<Entry> entry(String release) {
    return menu.entry(release);
  }

  @Override
  public boolean isDefault(String release) {
    return menu.isDefault(release);
  }

  @Override
  public boolean holds(Choice trial) {
    return entry(trial.standing())
            .filter(entry -> entry.id().equals(menu.chosen()))
            .filter(entry -> trial.arguments().stream().allMatch(entry.arguments()::contains))
            .isPresent()
        && batch.text(PIN).equals(pin(trial, trial).strip());
  }

  @Override
  public List<Command> save(Choice choice, Choice earlier) {
    String keep =
        choice.kept().stream()
            .map(release -> "APT::NeverAutoRemove:: \"^linux-.*-" + literal(release) + "$\";\n")
            .collect(
                joining("", "// Written by strixup: the kernels that it may go back to.\n", ""));
    return List.of(
        NodeFiles.ROOT.write(KEEP, "644", keep),
        NodeFiles.ROOT.write(PIN, "644", pin(choice, earlier)),
        UPDATE);
  }

  /** Needs no commands, because the drop-in gives every entry the trial's arguments. */
  @Override
  public List<Command> prepare(Choice trial) {
    return List.of();
  }

  @Override
  public Removal removal() {
    List<Change> changes = new ArrayList<>();
    if (batch.file(KEEP).isPresent()) {
      changes.add(Change.of("Delete " + KEEP, NodeFiles.ROOT.delete(KEEP)));
    }
    if (batch.file(PIN).isEmpty()) {
      return Removal.of(changes);
    }
    boolean passesOver =
        batch.text(PIN).contains("'" + menu.chosen() + "'")
            && menu.items().stream()
                .anyMatch(item -> isDefault(item.release()) && !menu.startsWith(item.release()));
    if (passesOver) {
      return Removal.of(changes)
          .leaving(PIN + ", without which GRUB would start a kernel that was rolled back");
    }
    // The file is deleted last, because it shows that the menu may still be based on it.
    changes.add(
        Change.of(
            "Delete " + PIN + " and rebuild the boot menu",
            NodeFiles.ROOT.write(PIN, "644", ""),
            UPDATE,
            NodeFiles.ROOT.delete(PIN)));
    return Removal.of(changes);
  }

  /**
   * Returns the text of GRUB's drop-in. It also skips a kernel whose trial ended before it was
   * installed, in case that kernel is installed later.
   */
  private String pin(Choice choice, Choice earlier) {
    String known =
        Stream.concat(menu.items().stream().map(GrubMenu.Item::release), earlier.kept().stream())
            .filter(Releases::isPlain)
            .distinct()
            .sorted()
            .collect(joining(" "));
    return Command.resource(Debian.class, choice.onTrial() ? "grub-trial.cfg" : "grub-default.cfg")
        .replace("@ENTRY@", entry(choice.standing()).orElseThrow().id())
        .replace("@RELEASE@", choice.standing())
        .replace("@KNOWN@", known)
        .replace("@ARGUMENTS@", String.join(" ", choice.arguments()));
  }

  private Stream<String> parts(String release) {
    return statuses.keySet().stream().filter(name -> name.endsWith("-" + release)).sorted();
  }

  private static Stream<String> releases(Set<String> packages) {
    return packages.stream()
        .filter(name -> name.matches("linux-image-\\d.*"))
        .map(name -> name.substring("linux-image-".length()));
  }

  private static String literal(String release) {
    return release.replaceAll("[.+]", "[$0]");
  }
}
