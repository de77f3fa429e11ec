package dev.strixup.firmware;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Rules;
import dev.strixup.toolkit.StrixHaloGpu;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kernel and the firmware that drive a Strix Halo GPU.
 *
 * @param showsFix whether the kernel lists the GPU properties that were added with the fix that
 *     ROCm needs
 * @param release the date in the firmware package's version; blank if unknown
 * @param mes the version of the scheduler firmware that the GPU runs; blank if debugfs is not
 *     readable
 * @param heldBack whether strixup has rolled back to older files than the package's
 */
record GpuStack(
    OsRelease os,
    String kernel,
    boolean driven,
    boolean showsFix,
    String release,
    String mes,
    boolean heldBack) {
  private static final Rules GPU = PciDevice.HARDWARE.object("gpu");
  private static final Command KERNEL = Command.of("uname", "-r");
  private static final Pattern RELEASE = Pattern.compile("20\\d{6}");
  private static final Pattern MES =
      Pattern.compile("(?m)^MES feature version: \\d+, firmware version: 0x0*(\\p{XDigit}+)");

  /** Returns empty on a node without a Strix Halo GPU. */
  static Optional<GpuStack> of(Node node) {
    List<String> files = new ArrayList<>(PciDevice.files("mem_info_vram_total"));
    files.add(OsRelease.PATH);
    BatchRead batch = BatchRead.of(node, files, KERNEL);
    OsRelease os = OsRelease.parse(batch.text(OsRelease.PATH));
    return PciDevice.gpu(batch).map(gpu -> examine(node, gpu, os, batch.read(KERNEL).strip()));
  }

  static String mes(String firmwareInfo) {
    Matcher matcher = MES.matcher(firmwareInfo);
    return matcher.find() ? "0x" + matcher.group(1) : "";
  }

  private static boolean showsFix(Fields properties) {
    return GPU.texts("propertiesOfFix").stream()
        .allMatch(key -> properties.number(key).isPresent());
  }

  String firmwarePackage() {
    return firmwarePackage(os);
  }

  /** Describes the firmware, such as "20260110 (MES 0x80)". */
  String firmware() {
    return (release.isEmpty() ? "unknown" : release)
        + (mes.isEmpty() ? "" : " (MES " + mes + ")")
        + (heldBack ? ", held back by " + GpuFirmware.OVERRIDE : "");
  }

  private static GpuStack examine(Node node, PciDevice gpu, OsRelease os, String kernel) {
    Command version =
        Family.of(os) == Family.FEDORA
            ? Command.of("rpm", "-q", "--qf", "%{VERSION}", firmwarePackage(os))
            : Command.of("dpkg-query", "-W", "-f", "${Version}", firmwarePackage(os));
    String anyCard = "/sys/kernel/debug/dri/*/amdgpu_firmware_info";
    String label = GpuFirmware.OVERRIDE + GpuFirmware.LABEL;
    BatchRead batch = BatchRead.asRoot(node, List.of(anyCard, label), version);
    Matcher release = RELEASE.matcher(batch.file(label).orElse(batch.output(version).stdout()));
    // Newer kernels name the folder by PCI address, which distinguishes this GPU from a second one.
    String info =
        batch
            .file(anyCard.replace("*", gpu.address()))
            .orElseGet(() -> batch.paths(anyCard).stream().findFirst().map(batch::text).orElse(""));
    return new GpuStack(
        os,
        kernel,
        !gpu.text("mem_info_vram_total").isEmpty(),
        StrixHaloGpu.properties(gpu.batch()).filter(GpuStack::showsFix).isPresent(),
        release.find() ? release.group() : "",
        mes(info),
        batch.file(label).isPresent());
  }

  static String firmwarePackage(OsRelease os) {
    return GPU.object("firmwarePackage").text(Family.of(os).key());
  }
}
