package dev.strixup.toolkit.firewall;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A rule as nft or iptables-save prints it. Only the conditions that decide the common cases are
 * parsed. A rule with any other condition is treated as one that may apply.
 *
 * @param conditions the rule without its action
 * @param target the chain of a jump
 */
record FilterRule(String text, String conditions, Action action, String target) {
  enum Action {
    ACCEPT,
    DROP,
    RETURN,
    JUMP,
    GOTO,
    /** The rule only logs, counts or marks. */
    NONE
  }

  /** Whether a rule applies to a packet, in ascending order of certainty. */
  enum Match {
    NO,
    MAYBE,
    YES;

    Match negated() {
      return switch (this) {
        case NO -> YES;
        case MAYBE -> MAYBE;
        case YES -> NO;
      };
    }
  }

  private static final String VALUES = "(\\{[^}]*}|\\S+)";
  private static final Pattern STATE = condition("ct state|--ctstate|--state");
  private static final Pattern PORT = condition("(?:tcp|th) dport|--dports?");
  private static final Pattern PROTOCOL = condition("ip protocol|meta l4proto|-p");
  private static final Pattern PLACE = condition("[io]if(?:name)?|ip [sd]addr|-i|-o|-s|-d");
  private static final Pattern HEADER =
      Pattern.compile(
          "(?<!\\S)(tcp|udp|icmp|icmpv6|ip6) (?:[sd]port|[sd]addr|type|flags|nexthdr) ");

  private static final Pattern NOT_UNICAST_IPV4 =
      Pattern.compile("nfproto ipv6|(?<!! )--dst-type (BROAD|MULTI)CAST|pkttype (broad|multi)cast");

  /** Terms that are true for every first packet of the protocol, or that test nothing. */
  private static final Pattern IDLE =
      Pattern.compile(
          "(?<!\\S)(counter packets \\d+ bytes \\d+|counter|log( prefix \"\")?( level \\w+)?|-m \\w+"
              + "|(--)?comment \\S+|--dst-type LOCAL|meta nfproto ipv4|tcp flags syn( / \\S+)?"
              + "|tcp flags & \\([a-z |]+\\) == syn|--tcp-flags \\S+ SYN"
              + "|icmp type echo-request|--icmp-type 8)(?!\\S)");

  private static final Pattern NFT_ACTION =
      Pattern.compile("(?<!\\S)(accept|drop|reject|return|queue|jump|goto)(?: (\\S+).*)?$");
  private static final Pattern IPTABLES_ACTION = Pattern.compile("(?<!\\S)-([jg]) (\\S+).*");

  static FilterRule ofNft(String line) {
    String rule = withoutProse(line);
    // A map of verdicts may accept, unless its key rules that out.
    if (rule.contains(" vmap ")) {
      return new FilterRule(line, rule + " unknown", Action.ACCEPT, "");
    }
    Matcher end = NFT_ACTION.matcher(rule);
    if (!end.find()) {
      return new FilterRule(line, rule, Action.NONE, "");
    }
    String target = end.group(2) == null ? "" : end.group(2);
    return new FilterRule(line, rule.substring(0, end.start()), action(end.group(1)), target);
  }

  /** Parses an iptables rule. {@code line} starts with -A and the chain. */
  static FilterRule ofIptables(String line) {
    String rule = withoutProse(line).replaceFirst("-A \\S+", "");
    Matcher end = IPTABLES_ACTION.matcher(rule);
    if (!end.find()) {
      return new FilterRule(line, rule, Action.NONE, "");
    }
    Action action = end.group(1).equals("g") ? Action.GOTO : action(end.group(2));
    return new FilterRule(line, rule.substring(0, end.start()), action, end.group(2));
  }

  static FilterRule policy(String text, String verdict) {
    return new FilterRule(text, "", action(verdict), "");
  }

  Match match(Traffic traffic) {
    if (NOT_UNICAST_IPV4.matcher(conditions).find()
        || HEADER
            .matcher(conditions)
            .results()
            .anyMatch(header -> !header.group(1).equals(traffic.protocol()))) {
      return Match.NO;
    }
    String rest = IDLE.matcher(conditions).replaceAll("");
    for (Pattern understood : List.of(STATE, PORT, PROTOCOL, PLACE)) {
      rest = understood.matcher(rest).replaceAll("");
    }
    Predicate<String> elsewhere =
        value ->
            value.equals("lo") || value.startsWith("127.") || traffic.elsewhere().contains(value);
    return Stream.of(
            test(STATE, "new"::equalsIgnoreCase, Match.YES),
            test(PROTOCOL, traffic.protocol()::equals, Match.YES),
            test(PORT, range -> holds(range, traffic.port()), Match.YES),
            test(PLACE, elsewhere.negate(), Match.MAYBE),
            rest.isBlank() ? Match.YES : Match.MAYBE)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  boolean namesAPort() {
    return PORT.matcher(conditions).find();
  }

  /**
   * Evaluates one kind of condition. {@code ifAny} is the result when one of its values matches.
   */
  private Match test(Pattern condition, Predicate<String> fits, Match ifAny) {
    Match match = Match.YES;
    for (Matcher found = condition.matcher(conditions); found.find(); ) {
      List<String> values =
          Stream.of(found.group(3).split("[\\s,{}\"]+|/32")).filter(v -> !v.isEmpty()).toList();
      Match one = values.stream().anyMatch(fits) ? ifAny : Match.NO;
      // A named set, a concatenation, a mask or a comparison.
      if (found.group(3).matches("[@.&<>].*")) {
        one = Match.MAYBE;
      } else if (found.group(1) != null || found.group(2) != null) {
        one = one.negated();
      }
      match = one.compareTo(match) < 0 ? one : match;
    }
    return match;
  }

  private static boolean holds(String range, int port) {
    String[] ends = range.split("[-:]");
    return range.matches("\\d{1,5}([-:]\\d{1,5})?")
        && Integer.parseInt(ends[0]) <= port
        && port <= Integer.parseInt(ends[ends.length - 1]);
  }

  /** iptables negates before a condition's name, and nft after it. */
  private static Pattern condition(String names) {
    return Pattern.compile("(?<!\\S)(! )?(?:" + names + ")(?: vmap)? (!= )?" + VALUES);
  }

  /** Blanks comments and log prefixes, because they may contain any word. */
  private static String withoutProse(String line) {
    return line.replaceAll("(comment|prefix) \"(?:[^\"\\\\]|\\\\.)*+\"", "$1 \"\"");
  }

  /** A jump to a target that is not a chain, such as LOG, returns immediately. */
  private static Action action(String word) {
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "accept", "queue", "nfqueue" -> Action.ACCEPT;
      case "drop", "reject" -> Action.DROP;
      case "return" -> Action.RETURN;
      case "goto" -> Action.GOTO;
      default -> Action.JUMP;
    };
  }
}
