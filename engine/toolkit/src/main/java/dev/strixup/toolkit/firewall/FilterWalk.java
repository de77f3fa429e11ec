package dev.strixup.toolkit.firewall;

import dev.strixup.toolkit.firewall.FilterRule.Action;
import dev.strixup.toolkit.firewall.FilterRule.Match;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows a packet through a table, along every path that it might take. */
final class FilterWalk {
  /** The kernel allows no deeper jumps. */
  private static final int MOST_JUMPS = 16;

  /** Where firewalld's zones begin, if it runs on iptables. */
  private static final String ZONES = "INPUT_ZONES";

  private record Met(String chain, FilterRule rule, Match match) {
    @Override
    public String toString() {
      return rule.text().startsWith("-A ") ? rule.text() : "chain " + chain + ": " + rule.text();
    }
  }

  private final FilterTable table;
  private final Traffic traffic;
  private final List<Met> accepting = new ArrayList<>();
  private final List<Met> dropping = new ArrayList<>();

  private FilterWalk(FilterTable table, Traffic traffic) {
    this.table = table;
    this.traffic = traffic;
  }

  /** Returns empty if no rule could stop the packet. */
  static Optional<Barrier> from(FilterTable table, FilterTable.Hook hook, Traffic traffic) {
    FilterWalk walk = new FilterWalk(table, traffic);
    if (walk.mayLeave(hook.chain(), 0)) {
      walk.meet(new Met(hook.chain(), hook.policy(), Match.YES));
    }
    if (walk.dropping.isEmpty()) {
      return Optional.empty();
    }
    Met last = walk.dropping.get(walk.dropping.size() - 1);
    boolean ufw =
        last.chain().startsWith("ufw-")
            || (last.rule().equals(hook.policy())
                && table.chain(hook.chain()).stream()
                    .anyMatch(rule -> rule.target().startsWith("ufw-")));
    return Optional.of(
        new Barrier(
            ufw ? "ufw" : table.tool(),
            table.name(),
            hook.chain(),
            traffic,
            walk.stops(),
            walk.dropping.stream().map(Met::toString).distinct().toList()));
  }

  private Barrier.Stops stops() {
    if (accepting.isEmpty()) {
      return Barrier.Stops.ALL;
    }
    return accepting.stream().anyMatch(met -> met.match() == Match.YES || met.rule().namesAPort())
        ? Barrier.Stops.SOME
        : Barrier.Stops.ALL_BUT_SOME;
  }

  /** Whether the packet may come out of the chain with no verdict. */
  private boolean mayLeave(String chain, int jumps) {
    boolean returned = false;
    for (FilterRule rule : table.chain(chain)) {
      Match match = rule.match(traffic);
      if (match == Match.NO || rule.action() == Action.NONE) {
        continue;
      }
      boolean goesOn = false;
      if (rule.action() == Action.ACCEPT || rule.action() == Action.DROP) {
        meet(new Met(chain, rule, match));
      } else if (rule.action() == Action.RETURN) {
        returned = true;
      } else if (rule.target().equals(ZONES) || jumps == MOST_JUMPS) {
        accepting.add(new Met(chain, rule, match));
      } else if (mayLeave(rule.target(), jumps + 1)) {
        goesOn = rule.action() == Action.JUMP;
        returned |= !goesOn;
      }
      if (match == Match.YES && !goesOn) {
        return returned;
      }
    }
    return true;
  }

  private void meet(Met met) {
    (met.rule().action() == Action.DROP ? dropping : accepting).add(met);
  }
}
