package dev.strixup.toolkit.firewall;

import java.util.List;

/**
 * A chain of firewall rules that blocks, or may block, some traffic.
 *
 * @param tool what made the rules: ufw, nft, iptables or iptables-legacy
 * @param rules the rules that may drop or reject the traffic
 */
public record Barrier(
    String tool, String table, String chain, Traffic traffic, Stops stops, List<String> rules) {
  private static final int MOST_SHOWN = 6;

  /** Which senders the chain blocks, from the most to the least certain. */
  public enum Stops {
    ALL,
    /** The chain allows only certain addresses or interfaces, and never mentions this port. */
    ALL_BUT_SOME,
    SOME
  }

  public Barrier {
    rules = List.copyOf(rules);
  }

  /** Whether {@link HostFirewall} can make openings in it. */
  public boolean isDriven() {
    return tool.equals("ufw");
  }

  public String evidence() {
    List<String> last = rules.subList(Math.max(0, rules.size() - MOST_SHOWN), rules.size());
    return tool + ", table " + table + ":\n" + String.join("\n", last);
  }

  /** The commands that would let the openings through, and how to make them permanent. */
  public String remedy(List<Opening> openings) {
    String commands = String.join("\n", openings.stream().map(this::command).toList());
    if (isDriven()) {
      return "Delete the blocking rule (sudo ufw status numbered), or run:\n"
          + commands
          + "\nIf ufw has that rule already, load it with: sudo ufw reload";
    }
    return "strixup edits only firewalld and ufw. Run:\n"
        + commands
        + "\nThen add the same rules to the configuration that is loaded at boot.";
  }

  private String command(Opening opening) {
    boolean in = traffic.incoming();
    boolean port = opening.kind() == Opening.Kind.PORT;
    String value = opening.value();
    return switch (tool) {
      case "ufw" ->
          "sudo ufw prepend allow " + (port ? opening : (in ? "from " : "out to ") + value);
      case "nft" ->
          "sudo nft insert rule %s %s %s %s accept"
              .formatted(table, chain, port ? "tcp dport" : in ? "ip saddr" : "ip daddr", value);
      default ->
          "sudo %s -I %s %s %s -j ACCEPT"
              .formatted(tool, chain, port ? "-p tcp --dport" : in ? "-s" : "-d", value);
    };
  }
}
