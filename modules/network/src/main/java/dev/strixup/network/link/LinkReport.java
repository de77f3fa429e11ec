package dev.strixup.network.link;

import static java.util.Comparator.comparingDouble;

import dev.strixup.api.Problem;
import dev.strixup.api.Table;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** The measurements as a table, and how they compare with the thresholds. */
record LinkReport(List<String> nodeNames, List<LinkResult> measurements) {
  /** Enough rows for all pairs of eight nodes. */
  private static final int MOST_ROWS = 28;

  private static final Comparator<LinkResult> IN_NODE_ORDER =
      Comparator.<LinkResult>comparingInt(each -> each.pair().first())
          .thenComparingInt(each -> each.pair().second());

  private static final String REMEDY =
      "Check the cable, the speed that ethtool shows, the card's PCIe link, and that no other"
          + " traffic used the link during the test.";

  Table table() {
    List<LinkResult> shown =
        measurements.size() <= MOST_ROWS
            ? measurements.stream().sorted(IN_NODE_ORDER).toList()
            : measurements.stream()
                .sorted(comparingDouble(each -> each.used().gigabits()))
                .limit(MOST_ROWS)
                .toList();
    String title =
        shown.size() == measurements.size()
            ? "Links"
            : "The slowest " + shown.size() + " of " + measurements.size() + " links";
    Table.Column from = Table.text("from", "From");
    Table.Column to = Table.text("to", "To");
    Table.Column tcpMicros = Table.number("tcpLatencyMicros", "Ping µs");
    Table.Column tcpGigabits = Table.number("tcpGigabitsPerSecond", "TCP Gb/s");
    Table table =
        measurements.get(0).rdma().isPresent()
            ? Table.of(
                "links",
                title + " (RDMA latency is one way, ping the round trip)",
                from,
                to,
                Table.number("latencyMicros", "RDMA µs"),
                Table.number("gigabitsPerSecond", "RDMA Gb/s"),
                tcpMicros,
                tcpGigabits)
            : Table.of("tcpLinks", title, from, to, tcpMicros, tcpGigabits);
    for (LinkResult each : shown) {
      String first = nodeNames.get(each.pair().first());
      String second = nodeNames.get(each.pair().second());
      String micros = shown(each.tcp().micros());
      String gigabits = shown(each.tcp().gigabits());
      table =
          each.rdma().isPresent()
              ? table.row(
                  first,
                  second,
                  shown(each.used().micros()),
                  shown(each.used().gigabits()),
                  micros,
                  gigabits)
              : table.row(first, second, micros, gigabits);
    }
    return table;
  }

  /** Reports the links whose bandwidth is below their floor, in Gb/s. */
  Optional<Problem> slowerThan(ToDoubleFunction<RoundRobin.Pair> floor) {
    List<LinkResult> slow =
        where(each -> each.used().gigabits() < floor.applyAsDouble(each.pair()));
    return slow.stream()
        .min(comparingDouble(each -> each.used().gigabits()))
        .map(
            worst ->
                problem(
                    slow,
                    worst,
                    "carries %s Gb/s, less than the %s expected"
                        .formatted(
                            shown(worst.used().gigabits()),
                            shown(floor.applyAsDouble(worst.pair())))));
  }

  /** Reports the links whose latency is above their ceiling, in microseconds. */
  Optional<Problem> laterThan(ToDoubleFunction<RoundRobin.Pair> ceiling) {
    List<LinkResult> late =
        where(each -> each.used().micros() > ceiling.applyAsDouble(each.pair()));
    return late.stream()
        .max(comparingDouble(each -> each.used().micros()))
        .map(
            worst ->
                problem(
                    late,
                    worst,
                    "has a latency of %s µs, more than the %s expected"
                        .formatted(
                            shown(worst.used().micros()),
                            shown(ceiling.applyAsDouble(worst.pair())))));
  }

  private List<LinkResult> where(Predicate<LinkResult> condition) {
    return measurements.stream().filter(condition).toList();
  }

  private Problem problem(List<LinkResult> all, LinkResult worst, String fault) {
    return new Problem(
        "The link between %s and %s %s"
            .formatted(
                nodeNames.get(worst.pair().first()), nodeNames.get(worst.pair().second()), fault),
        all.size() == 1 ? "" : "It is the worst of " + all.size() + " such links",
        REMEDY);
  }

  /**
   * Formats with two decimals, or with two significant digits so that a slow link does not show as
   * zero.
   */
  private static String shown(double value) {
    BigDecimal number = BigDecimal.valueOf(value);
    return (value < 0.1
            ? number.round(new MathContext(2))
            : number.setScale(2, RoundingMode.HALF_UP))
        .toPlainString();
  }
}
