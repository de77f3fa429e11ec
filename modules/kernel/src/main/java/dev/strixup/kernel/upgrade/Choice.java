package dev.strixup.kernel.upgrade;

import dev.strixup.api.Command;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.stream.Stream;

/**
 * The kernels that strixup last chose for a node, each named by its release.
 *
 * @param standing the default kernel
 * @param previous the previous default, which a rollback restores; blank if none
 * @param trial the kernel on trial; blank if none
 * @param arguments the kernel arguments that were added for the trial
 */
record Choice(String standing, String previous, String trial, List<String> arguments) {
  static final String PATH = "/var/lib/strixup/kernel-choice";

  /**
   * Arguments that make the node reboot after a panic, instead of a prompt in the initramfs, and
   * instead of waiting forever for the root disk. The timeout must exceed dracut's {@code
   * rd.retry}, which is 180 seconds.
   */
  private static final List<String> REBOOT_ON_FAILURE =
      List.of("panic=10", "rd.shell=0", "rd.emergency=reboot", "rd.timeout=300");

  /** Parses the file. All fields are blank if strixup has chosen nothing on the node. */
  static Choice parse(String text) {
    Fields fields = Fields.parse(text, '=');
    return new Choice(
        fields.get("standing"),
        fields.get("previous"),
        fields.get("trial"),
        Stream.of(fields.get("arguments").split(" ")).filter(REBOOT_ON_FAILURE::contains).toList());
  }

  boolean onTrial() {
    return !trial.isEmpty();
  }

  /** Returns the choice in which this release is the default and no kernel is on trial. */
  Choice settledOn(String release, String running) {
    String before =
        Stream.of(onTrial() ? standing : running, standing, previous)
            .filter(each -> !each.isEmpty() && !each.equals(release))
            .findFirst()
            .orElse("");
    return new Choice(release, before, "", List.of());
  }

  /**
   * Returns the choice that puts a release on trial. The running kernel becomes the fallback,
   * unless a trial has already begun.
   *
   * @param saved the running kernel's saved arguments, which are never overridden
   */
  Choice trying(String release, String running, String saved) {
    if (onTrial()) {
      return new Choice(standing, previous, release, arguments);
    }
    List<String> lacking =
        REBOOT_ON_FAILURE.stream()
            .filter(word -> !(" " + saved).contains(" " + word.substring(0, word.indexOf('=') + 1)))
            .toList();
    return new Choice(running, previous, release, lacking);
  }

  /** The kernels that must stay installed. */
  List<String> kept() {
    return Stream.of(standing, previous, trial).filter(each -> !each.isEmpty()).distinct().toList();
  }

  Command write() {
    return NodeFiles.ROOT.write(
        PATH,
        "644",
        "standing=%s\nprevious=%s\ntrial=%s\narguments=%s\n"
            .formatted(standing, previous, trial, String.join(" ", arguments)));
  }
}
