package dev.strixup.runtime.bundles;

import dev.strixup.runtime.cluster.ModuleContents;
import java.util.concurrent.atomic.AtomicInteger;

/** The loaded content of one JAR. It stays loaded until the last holder closes it. */
public final class Revision implements AutoCloseable {
  private final String module;
  private final String version;
  private final String checksum;
  private final ModuleContents contents;
  private final Runnable unload;
  private final AtomicInteger holders = new AtomicInteger(1);

  Revision(
      String module, String version, String checksum, ModuleContents contents, Runnable unload) {
    this.module = module;
    this.version = version;
    this.checksum = checksum;
    this.contents = contents;
    this.unload = unload;
  }

  public String module() {
    return module;
  }

  public String version() {
    return version;
  }

  public String checksum() {
    return checksum;
  }

  public ModuleContents contents() {
    return contents;
  }

  /** Adds a holder. The caller must know that the revision is still held. */
  Revision hold() {
    holders.incrementAndGet();
    return this;
  }

  /** Releases one hold. */
  @Override
  public void close() {
    if (holders.decrementAndGet() == 0) {
      unload.run();
    }
  }

  @Override
  public String toString() {
    return module + " " + version + " " + checksum.substring(0, 12);
  }
}
