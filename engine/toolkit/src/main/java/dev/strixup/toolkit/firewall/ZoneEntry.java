package dev.strixup.toolkit.firewall;

import dev.strixup.api.Command;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An opening in a zone of firewalld, either saved or live. The two are edited separately, since a
 * reload would drop the user's runtime rules.
 */
record ZoneEntry(String zone, Opening opening, boolean saved) {
  static final String TRUSTED = "trusted";

  /**
   * A line of the owner's list: an address, or a zone and a port. If only the saved or only the
   * live rule was added, the line also says which one, and in which boot.
   */
  private static final Pattern LINE =
      Pattern.compile("(?:([\\d.]+)|(\\S+) (\\d{1,5})/tcp)(?: (saved|live) (\\S+))?");

  static List<ZoneEntry> both(String zone, Opening opening) {
    return List.of(new ZoneEntry(zone, opening, true), new ZoneEntry(zone, opening, false));
  }

  /**
   * Parses the owner's list. A boot creates the live rules from the saved ones, so after a reboot
   * each live rule belongs to whoever saved it.
   */
  static List<ZoneEntry> parse(String list, String boot) {
    List<ZoneEntry> entries = new ArrayList<>();
    for (Matcher line : list.lines().map(LINE::matcher).filter(Matcher::matches).toList()) {
      List<ZoneEntry> both =
          line.group(1) == null
              ? both(line.group(2), new Opening(Opening.Kind.PORT, line.group(3)))
              : both(TRUSTED, Opening.source(line.group(1)));
      boolean saved = !"live".equals(line.group(4));
      if (boot.equals(line.group(5))) {
        entries.add(both.get(saved ? 0 : 1));
      } else if (saved) {
        entries.addAll(both);
      }
    }
    return entries;
  }

  static List<String> lines(Collection<ZoneEntry> entries, String boot) {
    return entries.stream()
        .map(
            entry ->
                (entry.isSource() ? "" : entry.zone + " ")
                    + entry.opening
                    + (entries.containsAll(both(entry.zone, entry.opening))
                        ? ""
                        : (entry.saved ? " saved " : " live ") + boot))
        .distinct()
        .toList();
  }

  boolean isSource() {
    return opening.kind() == Opening.Kind.SOURCE;
  }

  /** Returns an option such as {@code --add-port=8000/tcp}. */
  String option(String verb) {
    return "--" + verb + (isSource() ? "-source=" : "-port=") + opening;
  }

  /** firewall-cmd for this entry's zone and layer. */
  Command tool() {
    Command tool = Command.of("firewall-cmd", "--zone=" + zone).asRoot();
    return saved ? tool.with("--permanent") : tool;
  }
}
