package dev.strixup.kernel;

import java.util.Optional;

/** How much of a node's RAM the GPU should be allowed, in MiB. */
final class GttSize {
  private static final long SYSTEM_RESERVE = 4096;
  private static final long STEP = 2048;

  /** MemTotal moves a little from boot to boot. */
  private static final long MARGIN = 256;

  /** No known BIOS has a minimum carve-out larger than this. */
  private static final long SMALL_CARVE_OUT = 2048;

  private static final long USUAL_CARVE_OUT = 512;

  private GttSize() {}

  /**
   * The installed RAM less 4 GiB, lowered in coarse steps until it is below what Linux will have.
   *
   * @param nextCarveOut what the BIOS will set aside after the reboot, if known
   */
  static long byDefault(Memory memory, Optional<Long> nextCarveOut, CommandLine running) {
    long available = availableAfterReboot(memory, nextCarveOut, running);
    long most = memory.installedMib() - Math.min(SYSTEM_RESERVE, memory.installedMib() / 4);
    long size = most;
    while (size > available - MARGIN && size > STEP) {
      size -= STEP;
    }
    // A neighbouring size that is already live and fits is kept, to avoid a reboot.
    for (long near : new long[] {size + STEP, size - STEP}) {
      if (near <= Math.min(most, available) && running.words().contains("amdgpu.gttsize=" + near)) {
        return near;
      }
    }
    return size;
  }

  /**
   * Predicts the RAM that Linux will have, because the reboot that applies the arguments also
   * shrinks the carve-out.
   */
  private static long availableAfterReboot(
      Memory memory, Optional<Long> nextCarveOut, CommandLine running) {
    long now = memory.carveOutMib();
    long freed = now - nextCarveOut.orElse(now <= SMALL_CARVE_OUT ? now : USUAL_CARVE_OUT);
    // The kernel keeps 64 bytes for each page, and kdump's share grows with the RAM.
    long kdump = freed > STEP && !running.setting("crashkernel").isEmpty() ? STEP : 0;
    return memory.visibleMib() + freed - freed / 64 - kdump;
  }
}
