package dev.strixup.kernel.upgrade;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.Rules;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The risks of trying a kernel that can be detected before anything changes. */
final class Risks {
  private static final List<Rules> BAD = Rules.load(Risks.class, "kernels.json").objects("bad");
  private static final Pattern WAITS_FOR_EVER =
      Pattern.compile("(panic|rd\\.timeout)=0|rd\\.shell=(1|yes)|rd\\.emergency=(halt|poweroff)");
  private static final String NO_PROMISE =
      "An unattended return to the old kernel cannot be promised";

  private Risks() {}

  /** Returns the reason why the release must not be tried, if there is one. */
  static Optional<Problem> obstacle(Node node, Kernels kernels, String release) {
    return knownBad(release)
        .or(() -> noWayBack(kernels))
        .or(() -> kernels.canStart(release) ? Optional.empty() : noRoom(node, kernels))
        .or(() -> refused(node, kernels, release))
        .map(
            why ->
                new Problem(
                    "Kernel %s is left out. %s".formatted(release, why.problem()),
                    why.evidence(),
                    why.remedy()));
  }

  /** Returns the reasons why a rollback might need someone at the node's console. */
  static List<Problem> toTheReturn(Node node, Kernels kernels) {
    return Stream.of(unwritable(node, kernels), noReboot(kernels), DiskPassphrase.warning(node))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<Problem> knownBad(String release) {
    return BAD.stream()
        .filter(bad -> release.matches(Pattern.quote(bad.text("version")) + "\\D.*"))
        .findFirst()
        .map(
            bad ->
                new Problem(
                    "With it, " + bad.text("effect"), bad.text("source"), "Wait for a later one."));
  }

  private static Optional<Problem> noWayBack(Kernels kernels) {
    return kernels.canStart(kernels.running())
        ? Optional.empty()
        : Optional.of(kernels.cannotStart(kernels.running()));
  }

  private static Optional<Problem> refused(Node node, Kernels kernels, String release) {
    Distribution distribution = kernels.distribution();
    return distribution.installed().contains(release)
        ? Optional.empty()
        : distribution.packages().refusal(node, distribution.request(release, kernels.running()));
  }

  /**
   * Finds the user's arguments that keep a failed boot from rebooting. A trial never overrides the
   * user's arguments.
   */
  private static Optional<Problem> noReboot(Kernels kernels) {
    List<String> words =
        kernels.distribution().entry(kernels.running()).stream()
            .flatMap(entry -> Stream.of(entry.arguments().split("\\s+")))
            .filter(WAITS_FOR_EVER.asMatchPredicate())
            .toList();
    return words.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Problem(
                NO_PROMISE,
                "These kernel arguments keep a failed boot from rebooting: "
                    + String.join(" ", words),
                "Remove them first, or be ready to switch the node off and on."));
  }

  /** Checks the space in /boot. If an installation fills it, the package manager stops working. */
  private static Optional<Problem> noRoom(Node node, Kernels kernels) {
    List<String> files =
        Stream.of("vmlinuz-%s", "initrd.img-%s", "initramfs-%s.img")
            .map(name -> "/boot/" + name.replace("%s", kernels.running()))
            .toList();
    Output sizes = node.probe(Command.of("stat", "--format=%s").with(files).asRoot());
    long needed = sizes.stdout().lines().mapToLong(Long::parseLong).sum() * 5 / 4;
    long free = Space.free(node, "/boot");
    if (free >= needed) {
      return Optional.empty();
    }
    List<String> spare =
        kernels.distribution().installed().stream()
            .filter(release -> !release.equals(kernels.running()))
            .filter(release -> !release.equals(kernels.choice().previous()))
            .toList();
    return Optional.of(
        new Problem(
            "It needs about %s in /boot, which has %s free"
                .formatted(Space.inWords(needed), Space.inWords(free)),
            spare.isEmpty()
                ? ""
                : "Neither running nor needed for rollback: " + String.join(", ", spare),
            "Make room there, for example by removing a kernel that you no longer need."));
  }

  /** GRUB writes only to plain sectors, or to a block that is set aside for it. */
  private static Optional<Problem> unwritable(Node node, Kernels kernels) {
    String folder = "/boot/" + kernels.distribution().grub();
    Command layers = kernels.grub("grub-probe").with("--target=abstraction", folder);
    Command fileSystem = kernels.grub("grub-probe").with("--target=fs", folder);
    BatchRead batch = BatchRead.asRoot(node, List.of(folder + "/grubenv"), layers, fileSystem);
    boolean setAside = batch.text(folder + "/grubenv").contains("env_block=");
    return Stream.of(layers, fileSystem)
        .flatMap(probe -> Stream.of(batch.output(probe).text().split("\\s+")))
        .filter(word -> word.matches("lvm|diskfilter|cryptodisk|zfs|btrfs"))
        .filter(word -> !(word.equals("btrfs") && setAside))
        .findFirst()
        .map(
            word ->
                new Problem(
                    NO_PROMISE,
                    "%s is on %s, where GRUB cannot record that the new kernel has been tried"
                        .formatted(folder, word.equals("diskfilter") ? "RAID" : word),
                    "Be ready to choose %s in GRUB's menu if the new kernel does not start."
                        .formatted(kernels.running())));
  }
}
