package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import java.util.Locale;

/** Room on a node's disks, and sizes in words. */
public final class Space {
  public static final long GIB = 1L << 30;

  private Space() {}

  /** The bytes free for a folder, which need not exist yet. */
  public static long free(Node node, String folder) {
    return Long.parseLong(node.read(Command.script(Space.class, "free-space.sh", folder)).strip());
  }

  public static String inWords(long bytes) {
    return bytes < GIB
        ? (bytes >> 20) + " MiB"
        : String.format(Locale.ROOT, "%.1f GiB", (double) bytes / GIB);
  }
}
