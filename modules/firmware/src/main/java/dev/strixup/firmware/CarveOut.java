package dev.strixup.firmware;

import static java.util.Comparator.comparingLong;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Rules;
import java.util.Optional;

/**
 * The RAM that the BIOS sets aside for the GPU.
 *
 * @param least the smallest sufficient size, if the size can be set through sysfs
 */
record CarveOut(PciDevice gpu, long mib, Optional<CarveOutOption> least) {
  private static final String LIVE = "mem_info_vram_total";
  private static final String OPTIONS = "uma/carveout_options";
  private static final String SAVED = "uma/carveout";
  private static final Rules GPU = PciDevice.HARDWARE.object("gpu");
  static final long BEST_MIB = (long) GPU.number("carveOutMib");

  /** Some BIOSes offer nothing smaller. Without a list of sizes, strixup cannot tell which ones. */
  private static final long TOLERATED_MIB = (long) GPU.number("toleratedCarveOutMib");

  /** Returns empty if the GPU or its driver is missing. {@link CheckGpu} reports that. */
  static Optional<CarveOut> of(Node node) {
    BatchRead batch = BatchRead.asRoot(node, PciDevice.files(LIVE, OPTIONS, SAVED));
    return PciDevice.gpu(batch)
        .filter(gpu -> batch.number(gpu.path(LIVE)).isPresent())
        .map(
            gpu ->
                new CarveOut(
                    gpu,
                    batch.number(gpu.path(LIVE)).orElseThrow() >> 20,
                    CarveOutOption.parse(gpu.text(OPTIONS)).stream()
                        .filter(option -> option.mib() >= BEST_MIB)
                        .min(comparingLong(CarveOutOption::mib))));
  }

  boolean tooLarge() {
    return mib > least.map(CarveOutOption::mib).orElse(TOLERATED_MIB);
  }

  boolean savedAs(CarveOutOption option) {
    return gpu.text(SAVED).equals(option.index());
  }

  Command save(CarveOutOption option) {
    return Command.of("tee", gpu.path(SAVED)).withInput(option.index() + "\n").asRoot();
  }

  Problem problem() {
    return new Problem(
        "The BIOS sets aside %d MiB of RAM for the GPU instead of %d"
            .formatted(mib, least.map(CarveOutOption::mib).orElse(BEST_MIB)),
        gpu.path(LIVE) + ": " + gpu.text(LIVE),
        "In the BIOS, set the iGPU memory (also called UMA frame buffer size) to 512 MB, or to"
            + " the smallest size it offers, and boot the node.");
  }
}
