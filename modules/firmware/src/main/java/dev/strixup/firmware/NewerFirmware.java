package dev.strixup.firmware;

import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Upgrade;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.Offers;
import dev.strixup.toolkit.Packages;
import dev.strixup.toolkit.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The GPU firmware that {@code upgrade} could try on a node. */
final class NewerFirmware {
  private static final Rules GPU = PciDevice.HARDWARE.object("gpu");

  private NewerFirmware() {}

  static Upgrade of(Node node, GpuFirmware firmware) {
    if (firmware.overriddenByAnother()) {
      return new Upgrade(Map.of(), List.of(FirmwareChange.anothersFiles()));
    }
    Optional<Packages> packages = firmware.os().packages();
    if (firmware.saved().isEmpty() || packages.isEmpty()) {
      return Upgrade.NONE;
    }
    Offers offers = Offers.of(node, packages.get());
    List<Problem> warnings = new ArrayList<>(offers.warnings());
    // After a rollback, the installed package is itself newer than the firmware in use.
    String newest =
        offers
            .versions()
            .getOrDefault(GpuStack.firmwarePackage(firmware.os()), firmware.packaged());
    if (newest.equals(firmware.saved()) || !GpuFirmware.isPlain(newest)) {
      return new Upgrade(Map.of(), warnings);
    }
    Optional<Problem> obstacle =
        knownBad(newest)
            .or(() -> firmware.atHand(newest) ? Optional.empty() : firmware.refusal(node, newest));
    if (obstacle.isPresent()) {
      Problem why = obstacle.get();
      String problem = "GPU firmware %s is left out. %s".formatted(newest, why.problem());
      warnings.add(new Problem(problem, why.evidence(), why.remedy()));
      return new Upgrade(Map.of(), warnings);
    }
    warnings.add(
        new Problem(
            "Firmware cannot be tried for a single boot",
            "strixup can restore the GPU's firmware if it can reach the node. Other firmware that"
                + " is upgraded with it stays. On Fedora, that is all device firmware and the"
                + " processor's microcode.",
            "If the node does not boot with it, add nomodeset to the kernel's line in"
                + " GRUB's menu."));
    DiskPassphrase.warning(node).ifPresent(warnings::add);
    return new Upgrade(Map.of(GpuFirmware.NAME, newest), warnings);
  }

  private static Optional<Problem> knownBad(String version) {
    return Stream.of("badFirmware", "doubtfulFirmware")
        .flatMap(list -> GPU.objects(list).stream())
        .filter(bad -> version.contains(bad.text("release")))
        .findFirst()
        .map(bad -> new Problem("With it, " + bad.text("effect"), "", "Wait for a later one."));
  }
}
