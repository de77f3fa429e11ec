package dev.strixup.network.link;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the report of {@code iperf3 --format k}. */
final class Iperf {
  private static final Pattern RECEIVED =
      Pattern.compile("\\s(\\d{1,15}(?:\\.\\d{1,9})?) Kbits/sec\\s+receiver");

  private Iperf() {}

  /**
   * Returns the receiver's rate. The sender's rate also counts data that was still in its buffers.
   */
  static Optional<Double> gigabits(String output) {
    Matcher matcher = RECEIVED.matcher(output);
    return matcher.find()
        ? Optional.of(Double.parseDouble(matcher.group(1)) / 1e6)
        : Optional.empty();
  }
}
