package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Keeps dnf from removing the kernel that a rollback needs. In every transaction dnf removes the
 * oldest kernels beyond {@code installonly_limit}, even excluded or locked ones, so the limit is
 * raised to leave room for one more. It stays finite, or updates would fill /boot. Excluding the
 * kernel's packages hides them from {@code dnf remove}.
 */
record DnfKeep(BatchRead batch) {
  /** dnf reads drop-ins in the order of their names, and the last value wins. */
  static final String DROP_IN = "/etc/dnf/libdnf5.conf.d/zz-strixup-kernel.conf";

  /**
   * The main file, which overrides every drop-in. It may contain a proxy's password, so it is
   * edited in place.
   */
  static final String MAIN = "/etc/dnf/dnf.conf";

  static final String SYSTEM_DROP_INS = "/usr/share/dnf5/libdnf.conf.d/*.conf";
  static final String DROP_INS = "/etc/dnf/libdnf5.conf.d/*.conf";
  static final String LIMIT = "installonly_limit";

  private static final long DEFAULT_LIMIT = 3;
  private static final String SET_ASIDE = "# Set aside by strixup: ";

  /** How many kernels dnf would keep without strixup. 0 means all of them. */
  long ownersLimit() {
    Map<String, String> byName = new TreeMap<>();
    for (String pattern : List.of(SYSTEM_DROP_INS, DROP_INS)) {
      batch.paths(pattern).stream()
          .filter(path -> !path.equals(DROP_IN))
          .forEach(path -> byName.put(path.substring(path.lastIndexOf('/')), batch.text(path)));
    }
    String main = batch.text(MAIN).replace(SET_ASIDE, "");
    return limitIn(String.join("\n", byName.values()) + "\n" + main).orElse(DEFAULT_LIMIT);
  }

  /**
   * Whether the drop-in is in effect and respects the user's limit. This ignores the number of
   * kernels, because the limit would otherwise rise after every kernel update.
   */
  boolean inForce() {
    return !hasLine(LIMIT)
        && limitIn(batch.text(DROP_IN)).stream().anyMatch(limit -> limit == atLeastOwners(limit));
  }

  /**
   * The commands that leave room for one more kernel.
   *
   * @param hidden the packages that {@code dnf remove} must skip; may be empty
   */
  List<Command> save(int installedKernels, List<String> hidden) {
    String text =
        Command.resource(DnfKeep.class, "dnf-keep.conf")
            + (LIMIT + "=" + atLeastOwners(installedKernels + 1L) + "\n")
            + (hidden.isEmpty() ? "" : "excludepkgs=" + String.join(",", hidden) + "\n");
    List<Command> commands = new ArrayList<>(List.of(NodeFiles.ROOT.write(DROP_IN, "644", text)));
    if (hasLine(LIMIT)) {
      commands.add(replaceAtLineStart(LIMIT, SET_ASIDE + LIMIT));
    }
    return commands;
  }

  /** The commands that restore the user's settings. There may be none. */
  List<Command> restore() {
    List<Command> commands = new ArrayList<>();
    if (hasLine(SET_ASIDE)) {
      commands.add(replaceAtLineStart(SET_ASIDE, ""));
    }
    if (batch.file(DROP_IN).isPresent()) {
      commands.add(NodeFiles.ROOT.delete(DROP_IN));
    }
    return commands;
  }

  List<Change> removal() {
    Command[] commands = restore().toArray(Command[]::new);
    return commands.length == 0
        ? List.of()
        : List.of(Change.of("Delete " + DROP_IN + " and restore dnf's own " + LIMIT, commands));
  }

  private long atLeastOwners(long limit) {
    return ownersLimit() == 0 ? 0 : Math.max(limit, ownersLimit());
  }

  private static OptionalLong limitIn(String settings) {
    return Fields.parse(settings, '=').number(LIMIT);
  }

  private boolean hasLine(String start) {
    return batch.text(MAIN).lines().anyMatch(line -> line.startsWith(start));
  }

  private static Command replaceAtLineStart(String old, String with) {
    return Command.of(
            "sed", "--in-place", "--follow-symlinks", "s/^" + old + "/" + with + "/", MAIN)
        .asRoot();
  }
}
