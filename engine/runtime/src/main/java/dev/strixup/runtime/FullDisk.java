package dev.strixup.runtime;

import dev.strixup.api.Problem;
import java.io.File;
import java.util.Optional;

/** Checks directly for a full disk, which SQLite, Felix and the logs each report differently. */
public final class FullDisk {
  /** Smaller than the space that the bundles need once Felix has unpacked them. */
  private static final long LEAST_BYTES = 4 << 20;

  private FullDisk() {}

  /** Returns a problem if the disk that holds the state folder is full. */
  public static Optional<Problem> at(Home home) {
    File folder = home.state().toFile();
    long free = folder.getUsableSpace();
    return folder.getTotalSpace() == 0 || free >= LEAST_BYTES
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "The disk that holds the state folder, " + folder + ", is full",
                (free >> 10) + " KiB are free",
                "Free some space there, and run the command again. No run is lost."));
  }
}
