package dev.strixup.runtime.worker;

import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;

/** The machine that this process runs on. */
public final class Controller {
  private Controller() {}

  /** Addresses mislead behind NAT, jump hosts and aliases; a boot id does not. */
  public static boolean is(String bootId) {
    return PrivateFiles.read(Path.of("/proc/sys/kernel/random/boot_id"))
        .filter(own -> own.strip().equals(bootId))
        .isPresent();
  }

  /** How a node tells this owner's changes from another's. It is the queue's name in the UI. */
  public static String label(Seals seals) {
    return seals.taskQueue();
  }
}
