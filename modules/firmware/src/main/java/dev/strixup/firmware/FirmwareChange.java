package dev.strixup.firmware;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Packages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Moves a node to the GPU firmware version that a run asks for. It changes the files, rebuilds the
 * initramfs, and then reboots.
 */
final class FirmwareChange {
  /** Used only to query the job's state, which does not depend on its command. */
  private static final Job ANY = Packages.APT.job(GpuFirmware.NAME, List.of());

  private FirmwareChange() {}

  static Finding judge(Inspection<?> inspection) {
    Optional<String> wanted = inspection.version(GpuFirmware.NAME);
    if (wanted.isEmpty()) {
      return Finding.satisfied();
    }
    Function<GpuFirmware, Finding> next =
        firmware ->
            firmware.saved().equals(wanted.get())
                ? load(inspection, firmware)
                : save(inspection, firmware, wanted.get());
    return underWay(inspection.node())
        .or(() -> GpuFirmware.of(inspection.node()).map(next))
        .orElse(Finding.satisfied());
  }

  static Optional<Finding> underWay(Node node) {
    Job.State job = ANY.state(node);
    return job.phase() == Job.Phase.RUNNING
        ? Optional.of(Finding.waiting(("Installing GPU firmware. " + job.lastLine()).strip()))
        : Optional.empty();
  }

  private static Finding save(Inspection<?> inspection, GpuFirmware firmware, String wanted) {
    if (firmware.overriddenByAnother()) {
      return new Finding.NeedsOperator(List.of(anothersFiles()));
    }
    if (firmware.atHand(wanted)) {
      return DiskPassphrase.warn(
          inspection.node(), Finding.drift(firmware.switchTo(wanted).atNextBoot()));
    }
    if (!inspection.onTrial() || !GpuFirmware.isPlain(wanted)) {
      String name = GpuStack.firmwarePackage(firmware.os());
      return Finding.needsOperator(
          "The node has no copy of GPU firmware " + wanted,
          (name + " " + firmware.packaged()).strip(),
          "Install that version of " + name + ", then try again.");
    }
    Finding finding =
        firmware
            .installation(wanted)
            .pursue(inspection.node(), "Install GPU firmware " + wanted, Optional::empty);
    return finding instanceof Finding.Drift install
        ? new Finding.Drift(
            Stream.concat(
                    Stream.of(firmware.keep()), install.changes().stream().map(Change::atNextBoot))
                .toList(),
            install.cause(),
            Map.of(),
            List.of())
        : finding;
  }

  private static Finding load(Inspection<?> inspection, GpuFirmware firmware) {
    String kernel = inspection.version("kernel").orElse(firmware.runningKernel());
    if (firmware.unfinished()) {
      return Finding.drift(firmware.finish(kernel));
    }
    // If the kernel changes too, one reboot covers both, and the kernel's step requests it.
    if (firmware.loaded().equals(firmware.saved()) || !kernel.equals(firmware.runningKernel())) {
      return Finding.satisfied();
    }
    return DiskPassphrase.warn(
        inspection.node(),
        Finding.needsReboot("The GPU has yet to load firmware " + firmware.saved()));
  }

  static Problem anothersFiles() {
    return new Problem(
        "The GPU's firmware is not the distribution's, so strixup leaves it alone",
        GpuFirmware.OVERRIDE + " overrides the package's files",
        "To upgrade it, remove the software that created that folder, such as"
            + " amdgpu-dkms-firmware.");
  }
}
