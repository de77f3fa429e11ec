package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * firewalld and ufw on a fake node. A zone's saved entries are quoted in its file, and its live
 * ones in the node's state under {@code "live ZONE"}. firewalld runs while the state's {@code "unit
 * firewalld.service"} is "active".
 */
public final class FakeFirewalls {
  private static final String UNIT = "unit firewalld.service";
  private static final String ZONES = "/etc/firewalld/zones/";
  private static final String UFW_RULES = "/etc/ufw/user.rules";

  private FakeFirewalls() {}

  /** Sets up a node with no firewall. */
  public static void none(FakeNode node) {
    node.on(
        "systemctl",
        command ->
            Program.prints(
                node.state().containsKey(UNIT)
                    ? "LoadState=loaded\nActiveState=" + node.state().get(UNIT)
                    : "LoadState=not-found\nActiveState=inactive"));
  }

  /** A running firewalld whose default zone is public. */
  public static void firewalld(FakeNode node) {
    none(node);
    node.state().put(UNIT, "active");
    node.on("busctl", command -> bus(node, command.arguments()))
        .on("firewall-cmd", command -> edit(node, command))
        .on("firewall-offline-cmd", command -> edit(node, command.with("--permanent")))
        .atBoot(
            () ->
                List.of("public", "trusted")
                    .forEach(zone -> node.state().put("live " + zone, saved(node, zone))));
  }

  /** An enabled ufw without rules. */
  public static void ufw(FakeNode node) {
    node.file("/usr/sbin/ufw", "")
        .file("/etc/ufw/ufw.conf", "ENABLED=yes\n")
        .file(UFW_RULES, "")
        .on("ufw", command -> editUfw(node, command.arguments()));
  }

  private static String saved(FakeNode node, String zone) {
    return node.files().getOrDefault(ZONES + zone + ".xml", "");
  }

  private static Output bus(FakeNode node, List<String> words) {
    String last = words.get(words.size() - 1);
    if (words.contains("getSources")) {
      return Program.prints("as 0 " + node.state().getOrDefault("live " + last, ""));
    }
    String zone = last.equals("getDefaultZone") ? "public" : "";
    return Program.prints("s \"" + node.state().getOrDefault("zone " + last, zone) + "\"\n");
  }

  private static Output edit(FakeNode node, Command command) {
    List<String> words = command.arguments();
    String zone = words.get(1).replace("--zone=", "");
    boolean permanent = words.contains("--permanent");
    Map<String, String> store = permanent ? node.files() : node.state();
    String key = permanent ? ZONES + zone + ".xml" : "live " + zone;
    for (String word : words.stream().filter(each -> each.matches("--\\w+-\\w+=.*")).toList()) {
      String quoted = "\"" + word.substring(word.indexOf('=') + 1) + "\"";
      String entries = store.getOrDefault(key, "");
      if (word.startsWith("--query")) {
        return entries.contains(quoted) ? Program.prints("yes") : Program.fails(1, "no");
      }
      store.put(key, entries.replace(quoted, "") + (word.startsWith("--add") ? quoted : ""));
    }
    return Program.prints("");
  }

  private static Output editUfw(FakeNode node, List<String> words) {
    String value = words.get(words.size() - 3);
    byte[] comment = words.get(words.size() - 1).getBytes(StandardCharsets.UTF_8);
    String line =
        (words.contains("from")
                ? "### tuple ### allow any any 0.0.0.0/0 any " + value
                : "### tuple ### allow tcp " + value + " 0.0.0.0/0 any 0.0.0.0/0")
            + (" in comment=" + HexFormat.of().formatHex(comment) + "\n");
    String others = node.files().getOrDefault(UFW_RULES, "").replace(line, "");
    node.file(
        UFW_RULES,
        switch (words.get(1)) {
          case "delete" -> others;
          case "prepend" -> line + others;
          default -> others + line;
        });
    return Program.prints("");
  }
}
