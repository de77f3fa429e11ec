package dev.strixup.kernel;

import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.StrixHaloGpu;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A node's RAM and the GPU's share of it, in MiB.
 *
 * @param visibleMib what Linux manages
 * @param carveOutMib what the BIOS sets aside for the GPU
 * @param gttMib what the GPU may use now; empty without a Strix Halo GPU that has its driver
 */
record Memory(long visibleMib, long carveOutMib, Optional<Long> gttMib) {
  private static final String MEMINFO = "/proc/meminfo";
  private static final String GTT = "/sys/bus/pci/devices/*/mem_info_gtt_total";
  private static final String VRAM = "/sys/bus/pci/devices/*/mem_info_vram_total";

  static final List<String> FILES =
      Stream.concat(Stream.of(MEMINFO, GTT, VRAM), StrixHaloGpu.FILES.stream()).toList();

  static Memory from(BatchRead batch) {
    long kib =
        Fields.parse(batch.text(MEMINFO), ':')
            .number("MemTotal")
            .orElseThrow(
                () ->
                    new StepFailure(
                        new Problem(
                            MEMINFO + " does not show the size of the RAM",
                            "",
                            "Check that /proc is mounted.")));
    Optional<String> gpu =
        StrixHaloGpu.address(batch)
            .filter(address -> batch.file(GTT.replace("*", address)).isPresent());
    return new Memory(
        kib >> 10,
        gpu.map(address -> mib(batch, VRAM.replace("*", address))).orElse(0L),
        gpu.map(address -> mib(batch, GTT.replace("*", address))));
  }

  /**
   * The size of the RAM as sold. The firmware and the kernel hide a few percent, which varies from
   * boot to boot. Rounding up and including the carve-out keep the kernel arguments stable.
   */
  long installedMib() {
    long seen = visibleMib + carveOutMib;
    long step = Math.max(1, Long.highestOneBit(seen) / 8);
    return (seen + step - 1) / step * step;
  }

  private static long mib(BatchRead batch, String path) {
    return batch.number(path).orElse(0) >> 20;
  }
}
