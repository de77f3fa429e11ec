package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Sizes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures free space on a node's disks, and formats sizes. */
public final class Space {
  public static final long GIB = 1L << 30;

  private static final Pattern VOLUME = Pattern.compile("(/dev/\\S+)\\s+(\\d{1,18})");

  private Space() {}

  /** The bytes free for a folder, which need not exist yet. */
  public static long free(Node node, String folder) {
    return Long.parseLong(node.read(Command.script(Space.class, "free-space.sh", folder)).strip());
  }

  /** Identifies a folder's file system. Two folders with the same result share their free space. */
  public static String mount(Node node, String folder) {
    return node.read(Command.script(Space.class, "free-space.sh", folder, "source,size")).strip();
  }

  /** The type of a folder's file system, such as ext4 or nfs4. */
  public static String fileSystemType(Node node, String folder) {
    return node.read(Command.script(Space.class, "free-space.sh", folder, "fstype")).strip();
  }

  /** How to get more space for a folder. Server installers leave most of a volume group unused. */
  public static String remedy(Node node, String folder, long missingBytes) {
    String free = "Free " + inWords(missingBytes) + " on that disk.";
    Matcher volume =
        VOLUME.matcher(
            node.probe(Command.script(Space.class, "volume.sh", folder).asRoot()).text());
    long unused = volume.matches() ? Long.parseLong(volume.group(2)) : 0;
    if (unused < GIB) {
      return free;
    }
    Command extend =
        Command.of("lvextend", "--resizefs", "--extents", "+100%FREE", volume.group(1)).asRoot();
    return unused >= missingBytes
        ? "Its volume group has %s unused. To add that space, run:\n%s"
            .formatted(inWords(unused), extend)
        : "%s Its volume group also has %s unused. To add that space, run:\n%s"
            .formatted(free, inWords(unused), extend);
  }

  public static String inWords(long bytes) {
    return Sizes.inWords(bytes);
  }
}
