package dev.strixup.firmware;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Rules;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Explains why a card lacks its network interface or its RDMA device. */
final class StalledDriver {
  private static final String ARGUMENTS = "/proc/cmdline";
  private static final Pattern REALLOC = Pattern.compile("\\bpci=(\\S*,)?realloc(?!=off)");
  private static final Command KERNEL_LOG =
      Command.of("journalctl", "--dmesg", "--priority=warning", "--output=cat", "--quiet");

  private StalledDriver() {}

  static CardFault explain(Node node, Card card, Rules rules) {
    BatchRead batch = BatchRead.asRoot(node, List.of(ARGUMENTS), KERNEL_LOG);
    Rules safeMode = rules.object("safeMode");
    Optional<String> logged =
        batch
            .output(KERNEL_LOG)
            .stdout()
            .lines()
            .filter(line -> line.contains(card.device().slot()))
            .filter(line -> line.contains(safeMode.text("logged")))
            .findFirst();
    if (logged.isPresent()) {
      return new CardFault(CardFault.DRIVER, inSafeMode(card, safeMode, logged.get()), false);
    }
    return new CardFault(
        CardFault.DRIVER,
        card.info().isEmpty() ? noInterface(card, rules) : noRdmaDevice(card),
        !REALLOC.matcher(batch.text(ARGUMENTS)).find());
  }

  private static Problem inSafeMode(Card card, Rules safeMode, String logged) {
    return new Problem(
        "The " + card.name() + " is in safe mode, which has no RDMA",
        logged,
        "Its driver could not load the firmware file %s. Install or upgrade %s.\n%s"
            .formatted(
                safeMode.text("file"),
                safeMode.object("package").text(card.family().key()),
                card.family().rebuildAndReboot()));
  }

  private static Problem noInterface(Card card, Rules rules) {
    return new Problem(
        "The " + card.name() + " has no network interface, so its driver did not start",
        "Nothing in " + card.device().path("net"),
        "Boot with pci=realloc, which the kernel module sets. If it is already set, enable Above 4G"
            + " Decoding in the BIOS, and read: sudo dmesg | grep -w "
            + rules.text("driver"));
  }

  private static Problem noRdmaDevice(Card card) {
    return new Problem(
        "The " + card.name() + " has no RDMA device",
        "Nothing in " + card.device().path("infiniband"),
        "Run: sudo modprobe irdma\nIf that does not help, take the port out of any bond, and"
            + " read: sudo dmesg | grep -i rdma");
  }
}
