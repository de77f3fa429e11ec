package dev.strixup.toolkit;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import java.util.List;
import java.util.Optional;

/** Warns before a reboot that would stop at the prompt of an encrypted disk. */
public final class DiskPassphrase {
  private static final String CRYPTTAB = "/etc/crypttab";
  private static final String COMMAND_LINE = "/proc/cmdline";

  private DiskPassphrase() {}

  public static Finding.NeedsReboot warn(Node node, Finding.NeedsReboot reboot) {
    return warning(node).map(reboot::warning).orElse(reboot);
  }

  /** Warns only if one of the changes leads to a reboot, so that the plan shows it in time. */
  public static Finding.Drift warn(Node node, Finding.Drift drift) {
    boolean reboots =
        drift.changes().stream().anyMatch(change -> change.kind() == Change.Kind.AT_NEXT_BOOT);
    return reboots ? warning(node).map(drift::warning).orElse(drift) : drift;
  }

  /** Returns the warning, if the node has a disk that asks for a passphrase. */
  public static Optional<Problem> warning(Node node) {
    BatchRead batch = BatchRead.asRoot(node, List.of(CRYPTTAB, COMMAND_LINE));
    return evidence(batch.text(CRYPTTAB), batch.text(COMMAND_LINE))
        .map(
            evidence ->
                new Problem(
                    "An encrypted disk may stop the reboot to ask for its passphrase",
                    evidence,
                    "Be ready to type it at the node's console. The run waits for the node."));
  }

  static Optional<String> evidence(String crypttab, String commandLine) {
    List<String[]> disks =
        crypttab
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .map(line -> line.split("\\s+"))
            .toList();
    if (disks.isEmpty()) {
      return commandLine.matches("(?s)(.*\\s)?(rd\\.luks\\.(uuid|name)|cryptdevice)=.*")
          ? Optional.of(COMMAND_LINE + " names an encrypted disk")
          : Optional.empty();
    }
    return disks.stream()
        .filter(DiskPassphrase::asks)
        .map(fields -> CRYPTTAB + " has no key for " + fields[0])
        .findFirst();
  }

  private static boolean asks(String[] fields) {
    boolean hasKey = fields.length > 2 && !fields[2].equals("none") && !fields[2].equals("-");
    return !hasKey && !(fields.length > 3 && fields[3].matches("(.*,)?(noauto|tpm2-device=).*"));
  }
}
