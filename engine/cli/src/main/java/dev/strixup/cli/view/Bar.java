package dev.strixup.cli.view;

import dev.strixup.api.Sizes;

/**
 * A progress bar. The rate and the time left are based on the progress since its lowest reading.
 */
public final class Bar {
  private static final int WIDTH = 20;

  private double lowest = Double.POSITIVE_INFINITY;
  private long lowestAt;
  private double last = -1;
  private long lastAt;

  public String draw(double fraction, long now) {
    return draw(fraction, 0, now);
  }

  /** Draws the bar. {@code totalBytes} is the total size of the work, or 0. */
  String draw(double fraction, long totalBytes, long now) {
    if (fraction < lowest) {
      lowest = fraction;
      lowestAt = now;
    }
    if (fraction != last) {
      last = fraction;
      lastAt = now;
    }
    double gained = fraction - lowest;
    String rate =
        gained > 0 && totalBytes > 0 && now > lowestAt
            ? ", " + Sizes.inWords(Math.round(1000 * gained * totalBytes / (now - lowestAt))) + "/s"
            : "";
    // Work may be reported in large steps, so the estimate counts down from the last one.
    long millis =
        gained > 0 ? lastAt + (long) ((lastAt - lowestAt) * (1 - fraction) / gained) - now : 0;
    String left = millis > 0 ? ", " + Words.duration(millis) + " left" : "";
    int filled = (int) Math.min(WIDTH, fraction * WIDTH);
    return "[%s%s] %d%%%s"
        .formatted(
            "#".repeat(filled), "-".repeat(WIDTH - filled), (int) (fraction * 100), rate + left);
  }
}
