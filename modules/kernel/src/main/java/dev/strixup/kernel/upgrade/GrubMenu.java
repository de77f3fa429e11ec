package dev.strixup.kernel.upgrade;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The boot entries in a grub.cfg that update-grub wrote.
 *
 * @param chosen the value of GRUB's {@code default}
 */
record GrubMenu(List<Item> items, String chosen) {
  private static final Pattern OPENING =
      Pattern.compile("(\\s*)(submenu|menuentry) .*\\$menuentry_id_option '([\\w.+~/@-]+)' \\{");
  private static final Pattern LINUX = Pattern.compile("\\s*linux\\s+\\S*/vmlinuz-(\\S+)\\s*(.*)");
  private static final Pattern DEFAULT = Pattern.compile("(?m)^\\s*set default=\"([^$\"]*)\"$");

  /** An entry, and the kernel that it starts. */
  record Item(String release, Distribution.Entry entry) {}

  static GrubMenu parse(String text) {
    List<Item> items = new ArrayList<>();
    String submenu = "";
    String id = "";
    for (String line : text.lines().toList()) {
      Matcher opening = OPENING.matcher(line);
      Matcher linux = LINUX.matcher(line);
      if (opening.matches() && opening.group(2).equals("submenu")) {
        submenu = opening.group(3) + ">";
      } else if (opening.matches()) {
        id = (opening.group(1).isEmpty() ? "" : submenu) + opening.group(3);
      } else if (linux.matches() && !id.isEmpty()) {
        items.add(new Item(linux.group(1), new Distribution.Entry(id, linux.group(2))));
        id = "";
      }
    }
    Matcher chosen = DEFAULT.matcher(text);
    return new GrubMenu(items, chosen.find() ? chosen.group(1) : "");
  }

  /**
   * Returns the entry whose id contains the release. The menu's first entry does not qualify,
   * because it always starts the newest kernel.
   */
  Optional<Distribution.Entry> entry(String release) {
    return items.stream()
        .filter(item -> item.release().equals(release))
        .map(Item::entry)
        .filter(entry -> entry.id().contains("gnulinux-" + release + "-advanced-"))
        .findFirst();
  }

  boolean startsWith(String release) {
    return !items.isEmpty() && items.get(0).release().equals(release);
  }

  boolean isDefault(String release) {
    return chosen.equals("0")
        ? startsWith(release)
        : entry(release).filter(entry -> entry.id().equals(chosen)).isPresent();
  }
}
