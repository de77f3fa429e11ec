package dev.strixup.toolkit.firewall;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Chains of rules that filter IPv4.
 *
 * @param tool nft, iptables or iptables-legacy
 * @param name the table's name, as that tool's commands take it
 * @param hooks the chains at which packets enter
 */
record FilterTable(
    String tool, String name, Map<String, List<FilterRule>> chains, List<Hook> hooks) {
  private static final Pattern TABLE = Pattern.compile("(?ms)^table ((?:ip|inet) \\S+) \\{(.*?)^}");
  private static final Pattern CHAIN = Pattern.compile("(?ms)^\\tchain (\\S+) \\{(.*?)^\\t}");
  private static final Pattern HOOK =
      Pattern.compile("type filter hook (input|output) .*policy (\\w+);");
  private static final Pattern FILTER = Pattern.compile("(?ms)^\\*filter$(.*?)^COMMIT");

  record Hook(String chain, boolean incoming, FilterRule policy) {}

  /** Parses the output of {@code nft list ruleset}. */
  static List<FilterTable> ofNft(String ruleset) {
    List<FilterTable> tables = new ArrayList<>();
    for (Matcher found = TABLE.matcher(ruleset); found.find(); ) {
      FilterTable table = empty("nft", found.group(1));
      for (Matcher chain = CHAIN.matcher(found.group(2)); chain.find(); ) {
        // A long set runs over several lines.
        for (String line : chain.group(2).replaceAll(",\\n\\s+", ", ").split("\\s*\\n\\s*")) {
          Matcher hook = HOOK.matcher(line);
          if (hook.matches()) {
            table.hook(chain.group(1), hook.group(1).equals("input"), hook.group(2));
          } else {
            table.add(chain.group(1), FilterRule.ofNft(line));
          }
        }
      }
      if (!found.group(2).contains("flags dormant")) {
        tables.add(table);
      }
    }
    return tables;
  }

  /** Parses the output of {@code iptables-save}. */
  static List<FilterTable> ofIptables(String tool, String saved) {
    Matcher filter = FILTER.matcher(saved);
    if (!filter.find()) {
      return List.of();
    }
    FilterTable table = empty(tool, "filter");
    for (String line : filter.group(1).lines().toList()) {
      String[] words = line.split(" ");
      if (line.matches("-A \\S+.*")) {
        table.add(words[1], FilterRule.ofIptables(line));
      } else if (line.matches(":(INPUT|OUTPUT) \\w+.*")) {
        table.hook(words[0].substring(1), words[0].equals(":INPUT"), words[1]);
      }
    }
    return List.of(table);
  }

  List<FilterRule> chain(String chain) {
    return chains.getOrDefault(chain, List.of());
  }

  private void add(String chain, FilterRule rule) {
    chains.computeIfAbsent(chain, each -> new ArrayList<>()).add(rule);
  }

  private void hook(String chain, boolean incoming, String policy) {
    hooks.add(new Hook(chain, incoming, FilterRule.policy("policy " + policy, policy)));
  }

  private static FilterTable empty(String tool, String name) {
    return new FilterTable(tool, name, new LinkedHashMap<>(), new ArrayList<>());
  }
}
