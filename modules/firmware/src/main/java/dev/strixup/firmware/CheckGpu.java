package dev.strixup.firmware;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Rules;
import dev.strixup.toolkit.Suspend;
import dev.strixup.toolkit.Version;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Checks that neither the kernel nor the GPU's firmware is known to break ROCm. */
@Component(service = Step.class)
public final class CheckGpu implements Step<NoSettings> {
  static final String KERNEL_FACT = "firmware.kernel";
  static final String FIRMWARE_FACT = "firmware.gpu";

  private static final Rules GPU = PciDevice.HARDWARE.object("gpu");
  private static final String DRIVER = "gpu-driver";
  private static final String KERNEL = "kernel-version";
  private static final String FIRMWARE = "gpu-firmware";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.gpu", NoSettings.class)
        .preflight()
        .after("host.system")
        .gives(KERNEL_FACT, FIRMWARE_FACT)
        .checks(DRIVER, KERNEL, FIRMWARE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Optional<GpuStack> found = GpuStack.of(inspection.node());
    if (found.isEmpty()) {
      return Finding.satisfied()
          .fact(KERNEL_FACT, "no GPU")
          .fact(FIRMWARE_FACT, "no GPU")
          .note(
              "There is no Strix Halo GPU, so kernel, GPU firmware and carve-out were not checked.");
    }
    GpuStack stack = found.get();
    Checklist checklist = new Checklist(inspection);
    if (!stack.driven()) {
      checklist.fail(
          DRIVER,
          new Problem(
              "The amdgpu driver has not started the GPU",
              "The GPU has no mem_info_vram_total in sysfs",
              "Install "
                  + stack.firmwarePackage()
                  + ", take nomodeset and any blacklisting of amdgpu"
                  + " out of the kernel's arguments, and reboot."));
    }
    if (!kernelIsFixed(stack)) {
      checklist.fail(
          KERNEL,
          new Problem(
              "Kernel %s is older than %s and lacks its fix, without which ROCm is unstable on this GPU"
                  .formatted(stack.kernel(), GPU.text("oldestKernel")),
              "uname -r: " + stack.kernel(),
              upgrade(
                      stack,
                      "kernel",
                      stack.kernel().endsWith("-oem")
                          ? "Upgrade the OEM kernel to its latest build"
                          : "Install a newer kernel (HWE or OEM on Ubuntu, backports on Debian)")
                  + "\nThen reboot. A freshly installed system needs this once."));
    }
    GPU.objects("badFirmware").forEach(bad -> checkFirmware(stack, bad, checklist));
    if (stack.release().isEmpty() && stack.mes().isEmpty()) {
      checklist.warn(
          new Problem(
              "The version of the GPU's firmware cannot be read, so it was not checked",
              stack.firmwarePackage() + " is not installed, and debugfs does not show it",
              "Install the firmware from that package."));
    }
    checklist.fact(KERNEL_FACT, stack.kernel());
    checklist.fact(FIRMWARE_FACT, stack.firmware());
    checklist.note(
        "Strix Halo GPU, kernel " + stack.kernel() + ", firmware " + stack.firmware() + ".");
    return Suspend.warn(inspection.node(), checklist.finding());
  }

  private static boolean kernelIsFixed(GpuStack stack) {
    String kernel = stack.kernel();
    return stack.showsFix()
        || Version.atLeast(kernel.split("-", 2)[0], GPU.text("oldestKernel"))
        || GPU.objects("backports").stream()
            .filter(
                fix ->
                    stack.os().id().equals(fix.text("system"))
                        || stack.os().like().contains(fix.text("system")))
            .filter(
                fix ->
                    kernel.startsWith(fix.text("series")) && kernel.endsWith(fix.text("flavour")))
            .anyMatch(fix -> Version.atLeast(kernel, fix.text("oldest")));
  }

  /**
   * Checks both versions. The package shows what the next boot will load, and the MES version shows
   * what this boot loaded.
   */
  private static void checkFirmware(GpuStack stack, Rules bad, Checklist checklist) {
    boolean installed = stack.release().equals(bad.text("release"));
    if (!installed && !stack.mes().equals(bad.text("mes"))) {
      return;
    }
    String name = stack.firmwarePackage();
    checklist.fail(
        FIRMWARE,
        new Problem(
            "The GPU has the firmware of release %s, with which %s"
                .formatted(bad.text("release"), bad.text("effect")),
            name + " " + stack.firmware(),
            "It needs release %s. %s\n%s"
                .formatted(
                    bad.text("good"),
                    upgrade(stack, name, "Upgrade " + name)
                        + (stack.heldBack() ? "\nDelete " + GpuFirmware.OVERRIDE + "." : ""),
                    Family.of(stack.os()).rebuildAndReboot())));
  }

  private static String upgrade(GpuStack stack, String fedoraPackage, String elsewhere) {
    return Family.of(stack.os()) == Family.FEDORA
        ? "Run: sudo dnf upgrade --refresh " + fedoraPackage
        : elsewhere + ".";
  }
}
