package dev.strixup.network.link;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Pings from one node to another over the fabric. */
record Ping(Node from, String source, Node to, String target) {
  private static final int HEADERS = 28;
  private static final Pattern AVERAGE = Pattern.compile("= [\\d.]+/(\\d{1,9}\\.\\d{1,9})/.* ms");

  /**
   * Sends a packet of the full MTU that must not be fragmented, and repeats it until it is
   * answered.
   */
  Command full(int mtu) {
    return ping("-c", "1", "-w", "3", "-M", "do", "-s", String.valueOf(mtu - HEADERS));
  }

  Command series() {
    return ping("-c", "10", "-i", "0.01", "-w", "20").asRoot();
  }

  /** Distinguishes a path that drops large packets from one that drops all. */
  Problem explain(int mtu, Output failed) {
    String evidence = "$ " + full(mtu) + "\n" + failed.tail();
    String path = "from " + from.name() + " to " + to.name();
    return from.probe(ping("-c", "1", "-w", "3")).ok()
        ? new Problem(
            "Small packets pass " + path + ", but those of " + mtu + " bytes do not",
            evidence,
            "Allow jumbo frames on every switch port between them, or set network.mtu to 1500.")
        : new Problem(
            "No packet passes " + path + " (" + target + ")",
            evidence,
            "Check that the fabric's cable connects these two ports. If it is in another port, name"
                + " that under network.interfaces. Three or more nodes need a switch.");
  }

  static Optional<Double> roundTripMicros(String output) {
    Matcher matcher = AVERAGE.matcher(output);
    return matcher.find()
        ? Optional.of(Double.parseDouble(matcher.group(1)) * 1000)
        : Optional.empty();
  }

  private Command ping(String... options) {
    return Command.of("ping", "-n", "-q", "-I", source).with(options).with(target);
  }
}
